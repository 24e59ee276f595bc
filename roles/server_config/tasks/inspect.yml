---
# Not a loop on the task, in which ansible-core 2.22 gives a machine the connection of the one before.
- name: Inspect each machine
  ansible.builtin.include_tasks: reach_machine.yml
  loop: "{{ policy_result.machines }}"
  loop_control:
    loop_var: __server_config_machine
  vars:
    __server_config_step: inspect_machine

- name: Run the cluster, with the machines' answers
  bulwark.k8s.cluster_run:
    resume: true
  register: policy_result  # noqa: var-naming[no-role-prefix]
