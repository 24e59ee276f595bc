---
- name: Start with no answers
  ansible.builtin.set_fact:
    __server_config_answers: []

# Not a loop on the module, in which ansible-core 2.22 gives a machine the connection of the one before.
- name: Write the files on each machine
  ansible.builtin.include_tasks: deliver_one.yml
  loop: "{{ server_config_hosts }}"
  loop_control:
    loop_var: __server_config_host

- name: Record what was written
  bulwark.k8s.server_results:
    results: "{{ __server_config_answers }}"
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
