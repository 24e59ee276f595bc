---
- name: Inspect each machine
  bulwark.k8s.server_files:
    machine: "{{ __server_config_host }}"
    files: "{{ __server_config.files }}"
    needs: "{{ __server_config.needs if server_config_check_files | bulwark.k8s.enabled else [] }}"
    min_valid_days: "{{ server_config_min_valid_days }}"
    audit: "{{ __common_mode == 'audit' }}"
  loop: "{{ server_config_hosts }}"
  loop_control:
    loop_var: __server_config_host
  delegate_to: "{{ __server_config_host }}"
  connection: "{{ __server_config_transport }}"
  vars:
    # Keeps the credentials out of temporary files.
    ansible_pipelining: true
  check_mode: true
  diff: false
  register: __server_config_inspected
  changed_when: false
  failed_when: false
  ignore_unreachable: true

- name: Judge the machines
  bulwark.k8s.server_results:
    results: "{{ __server_config_inspected.results }}"
    fail_on: "{{ __server_config_fail_on }}"
    dest: "{{ __common_steps }}/server-machines"
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
