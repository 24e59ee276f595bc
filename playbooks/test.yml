---
- name: Run the tests of your policies, with no cluster
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Test the policies
      ansible.builtin.import_role:
        name: bulwark.k8s.policy
        tasks_from: test
