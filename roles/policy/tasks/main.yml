---
- name: Take the manifests through the gate
  ansible.builtin.import_tasks: gate.yml
  vars:
    policy_batch_name: policy
    policy_batch_objects: "{{ policy_manifests }}"
    policy_batch_paths: "{{ policy_manifest_paths }}"
