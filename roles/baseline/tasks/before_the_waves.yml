---
- name: Refuse a malformed rollout  # noqa: run-once[task]
  run_once: true
  when: >-
    bulwark_waves | default('') | bulwark.k8s.words | reject('match', '[1-9][0-9]*%?$') | list | length > 0
    or __baseline_tolerance is not match('[0-9]+%?$')
    or ansible_play_hosts_all | map('extract', hostvars, 'bulwark_waves') | map('default', '') | map('string') | unique | list | length > 1
    or ansible_play_hosts_all | map('extract', hostvars, 'bulwark_max_failures') | map('default', 0) | map('string') | unique | list | length > 1
  ansible.builtin.fail:
    msg: >-
      bulwark_waves takes counts or percentages, such as "1, 25%, 100%", and bulwark_max_failures takes one.
      Each must be the same for all hosts.

- name: Try the cluster, on the controller
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    ansible_pipelining: true
  module_defaults:
    group/bulwark.k8s.cluster: "{{ __common_connection }}"
  bulwark.k8s.cluster_info:
  register: __baseline_contact
  failed_when: false

- name: Count it as not checked until its wave has run
  ansible.builtin.import_tasks: not_checked.yml
  vars:
    __baseline_reason: "{{ __baseline_contact.msg | default('the rollout stopped before it') }}"

- name: Admit it to the waves
  when: __baseline_contact.version is defined
  ansible.builtin.group_by:
    key: bulwark_answering
  changed_when: false
