---
- name: Render the baseline and check it against policy, with no cluster
  hosts: "{{ bulwark_hosts | default('all') }}"
  connection: local
  gather_facts: false
  vars:
    # Not bulwark_mode, which an extra variable could turn into apply.
    __bulwark_fixed_mode: plan
  roles:
    - role: bulwark.k8s.baseline
