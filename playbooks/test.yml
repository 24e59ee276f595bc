---
- name: Run the tests of your policies, with no cluster
  hosts: "{{ query('bulwark.k8s.playbook', 'controller') }}"
  gather_facts: false
  strategy: linear
  vars:
    __bulwark_playbook: test
  tasks:
    - name: Check the command line  # noqa: run-once[task]
      run_once: true
      tags: always
      bulwark.k8s.role_step:
        step: start

    - name: Test the policies
      ansible.builtin.import_role:
        name: bulwark.k8s.policy
        tasks_from: test
        rolespec_validate: false
