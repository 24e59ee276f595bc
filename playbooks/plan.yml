---
- name: Render the baseline and check it against policy, with no cluster
  hosts: "{{ bulwark_hosts | default('all') }}"
  connection: local
  gather_facts: false
  roles:
    - role: bulwark.k8s.baseline
      bulwark_mode: plan
