---
# Shared by every scenario. `python -m tests.lab molecule test -s NAME` gives it a new cluster, with the context `lab`.
prerun: false
driver:
  name: default
  options:
    managed: false
    ansible_connection_options:
      ansible_connection: local
platforms:
  - name: lab
provisioner:
  name: ansible
  inventory:
    group_vars:
      all:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        bulwark_root: ${MOLECULE_SCENARIO_DIRECTORY}/../../../examples
        bulwark_output_dir: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/output"
        policy_paths: [policies]
scenario:
  test_sequence:
    - check
    - converge
    - idempotence
    - verify
