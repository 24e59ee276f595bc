---
- name: Check what is live against policy and the baseline, by reading only
  hosts: "{{ query('bulwark.k8s.playbook', 'clusters') }}"
  gather_facts: false
  strategy: linear
  vars:
    __bulwark_playbook: audit
  tasks:
    - name: Check the command line  # noqa: run-once[task]
      run_once: true
      tags: always
      bulwark.k8s.role_step:
        step: start

    - name: Audit each cluster
      ansible.builtin.import_role:
        name: bulwark.k8s.policy
        tasks_from: run
        rolespec_validate: false

    - name: Report
      ansible.builtin.import_role:
        name: bulwark.k8s.report
        rolespec_validate: false
