---
- name: Write the files on each machine
  bulwark.k8s.server_files:
    machine: "{{ __server_config_host }}"
    files: "{{ __server_config.files }}"
    # The inspection has refused one, unless it is waived.
    accept_prefix_change: true
  loop: "{{ server_config_hosts }}"
  loop_control:
    loop_var: __server_config_host
  delegate_to: "{{ __server_config_host }}"
  connection: "{{ __server_config_transport }}"
  vars:
    # Keeps the credentials out of temporary files.
    ansible_pipelining: true
  register: __server_config_written
  failed_when: false
  ignore_unreachable: true

- name: Record what was written
  bulwark.k8s.server_results:
    results: "{{ __server_config_written.results }}"
    written: true
    dest: "{{ __common_steps }}/server-writes"
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
  register: __server_config_record

- name: Ask for the restart
  ansible.builtin.set_fact:
    server_config_changed_hosts: "{{ __server_config_record.changed_machines }}"
  changed_when: __server_config_record.changed_machines | length > 0
  notify: server config changed

# A later failure would drop the handlers, and the next run would find nothing to restart for.
- name: Run the handlers now
  ansible.builtin.meta: flush_handlers
