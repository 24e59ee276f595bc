---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.hsts
      policy_gate: false
      hsts_repair: true
      hsts_policies:
        - domainPatterns: ["*.apps.example.com"]
          maxAge: {smallestMaxAge: 86400}
