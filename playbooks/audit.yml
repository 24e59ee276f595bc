---
- name: Check what is live against policy and the baseline, by reading only
  hosts: "{{ bulwark_hosts | default('all') }}"
  connection: local
  gather_facts: false
  vars:
    # Not bulwark_mode, which an extra variable could turn into apply.
    __bulwark_fixed_mode: audit
  roles:
    - role: bulwark.k8s.baseline
