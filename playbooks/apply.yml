---
- name: Render, gate and apply the baseline
  hosts: "{{ bulwark_hosts | default('all') }}"
  connection: local
  gather_facts: false
  roles:
    - role: bulwark.k8s.baseline
      bulwark_mode: apply
