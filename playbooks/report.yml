---
- name: Report on earlier runs, from their files or their artifacts
  hosts: "{{ query('bulwark.k8s.playbook', 'clusters') }}"
  gather_facts: false
  strategy: linear
  vars:
    __bulwark_playbook: report
  tasks:
    - name: Check the command line  # noqa: run-once[task]
      run_once: true
      tags: always
      bulwark.k8s.role_step:
        step: start

    - name: Report
      ansible.builtin.import_role:
        name: bulwark.k8s.report
        rolespec_validate: false
