---
# No host fails here. Once all had, Ansible would stop before the report, which is what fails them.
- name: Hold the cluster to the baseline
  vars:
    __policy_report_follows: true
  block:
    - name: Run the roles
      ansible.builtin.import_tasks: main.yml
  rescue:
    - name: Keep the reason
      ansible.builtin.import_tasks: not_checked.yml
      vars:
        __baseline_reason: "{{ ansible_failed_result.msg | default('a task failed') }}"

    - name: Count the failure
      ansible.builtin.set_fact:
        policy_result: {passed: false}  # noqa: var-naming[no-role-prefix]
