---
- name: Render the baseline and check it against policy, with no cluster
  # Ansible would call a mistyped pattern a success. This also has it load the filters once, before it forks.
  hosts: >-
    {{ bulwark_hosts | default('all')
       if bulwark_hosts is undefined or query('ansible.builtin.inventory_hostnames', *([bulwark_hosts] | flatten)) | bulwark.k8s.words
       else undef('bulwark_hosts matches no host of the inventory') }}
  gather_facts: false
  strategy: linear
  vars:
    # Not bulwark_mode, which an extra variable could turn into apply.
    __bulwark_fixed_mode: plan
  tasks:
    - name: Check each cluster
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: for_the_report

- name: Report on the fleet
  hosts: "{{ bulwark_hosts | default('all') }}"
  gather_facts: false
  strategy: linear
  vars:
    __bulwark_fixed_mode: plan
  roles:
    - role: bulwark.k8s.report
