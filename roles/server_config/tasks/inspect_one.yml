---
- name: Inspect the machine
  bulwark.k8s.server_files:
    machine: "{{ __server_config_host }}"
    files: "{{ __server_config.files }}"
    needs: "{{ __server_config.needs if server_config_check_files | bulwark.k8s.enabled else [] }}"
    min_valid_days: "{{ server_config_min_valid_days }}"
    audit: "{{ __common_mode == 'audit' }}"
  delegate_to: "{{ __server_config_host }}"
  connection: "{{ __server_config_transport }}"
  vars:
    # Keeps the credentials out of temporary files.
    ansible_pipelining: true
  check_mode: true
  diff: false
  register: __server_config_answer
  changed_when: false
  failed_when: false
  ignore_unreachable: true

- name: Keep its answer
  ansible.builtin.set_fact:
    __server_config_answers: "{{ __server_config_answers + [__server_config_answer | combine({'machine': __server_config_host})] }}"
