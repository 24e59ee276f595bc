---
- name: Converge
  hosts: all
  gather_facts: false
  vars:
    policy_gate: false
  roles:
    - role: bulwark.k8s.hsts
      hsts_repair: true
      hsts_policies:
        - domainPatterns: ["*.apps.example.com"]
          maxAge: {smallestMaxAge: 86400}
