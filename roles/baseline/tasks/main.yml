---
- name: Take every role's objects through the gate
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: gate
  vars:
    policy_batch_name: baseline
    policy_batch_roles: "{{ __baseline_in_use | dict2items | selectattr('value') | map(attribute='key') | list }}"
    policy_batch_manifests: true
