---
- name: Render the baseline and check it against policy, with no cluster
  # The test and the filter also make Ansible load its plugins once, here, instead of in every task of every host.
  hosts: "{{ (bulwark_hosts if bulwark_hosts is defined else 'all') | bulwark.k8s.words }}"
  gather_facts: false
  vars:
    # Not bulwark_mode, which an extra variable could turn into apply.
    __bulwark_fixed_mode: plan
  tasks:
    - name: Check each cluster
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: for_the_report

- name: Report on the fleet
  hosts: "{{ bulwark_hosts | default('all') | bulwark.k8s.words }}"
  gather_facts: false
  vars:
    __bulwark_fixed_mode: plan
  roles:
    - role: bulwark.k8s.report
