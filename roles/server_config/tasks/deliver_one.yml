---
- name: Write the files on the machine
  bulwark.k8s.server_files:
    machine: "{{ __server_config_host }}"
    files: "{{ __server_config.files }}"
    # The inspection has refused one, unless it is waived.
    accept_prefix_change: true
  delegate_to: "{{ __server_config_host }}"
  connection: "{{ __server_config_transport }}"
  vars:
    # Keeps the credentials out of temporary files.
    ansible_pipelining: true
  register: __server_config_answer
  failed_when: false
  ignore_unreachable: true

- name: Keep its answer
  ansible.builtin.set_fact:
    __server_config_answers: "{{ __server_config_answers + [__server_config_answer | combine({'machine': __server_config_host})] }}"
