---
- name: Run the batch
  ansible.builtin.import_tasks: run.yml

- name: Stop unless it passed
  bulwark.k8s.role_step:
    step: require_pass
    result: "{{ policy_result }}"
