---
- name: Render the baseline and check it against policy, with no cluster
  hosts: "{{ query('bulwark.k8s.playbook', 'clusters') }}"
  gather_facts: false
  strategy: linear
  vars:
    __bulwark_playbook: plan
  tasks:
    - name: Check the command line  # noqa: run-once[task]
      run_once: true
      tags: always
      bulwark.k8s.role_step:
        step: start

    - name: Plan each cluster
      bulwark.k8s.cluster_run:
      register: policy_result

    - name: Report
      ansible.builtin.import_role:
        name: bulwark.k8s.report
        rolespec_validate: false
