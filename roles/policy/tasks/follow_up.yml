---
- name: Inspect the server's machines
  when: policy_result.machines is defined
  ansible.builtin.include_role:
    name: bulwark.k8s.server_config
    tasks_from: inspect

- name: Keep what the waits saw
  when: policy_result.facts is defined
  ansible.builtin.set_fact:  # noqa: var-naming[no-role-prefix]
    spod_rollout: "{{ policy_result.facts.spod_rollout | default(omit) }}"
    config_sync_status: "{{ policy_result.facts.config_sync_status | default(omit) }}"

- name: Write to the server's machines
  when: policy_result.machines is defined
  ansible.builtin.include_role:
    name: bulwark.k8s.server_config
    tasks_from: write
