---
- name: Run the suites, on the controller
  bulwark.k8s.policy_test:
    paths: "{{ policy_test_paths }}"
    http_allow: "{{ policy_http_allow }}"
    http_timeout: "{{ policy_http_timeout | default(omit) }}"
    cue_timeout: "{{ policy_cue_timeout | default(omit) }}"
    root: "{{ __common_root }}"
    dest: "{{ __common_output_dir }}/policy-test.json"
  register: policy_result
  failed_when: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false

- name: Conclude
  ansible.builtin.import_tasks: conclude.yml
