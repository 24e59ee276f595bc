---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.policy
      policy_manifest_paths: [manifests]
      policy_enforce_target: vap
      policy_enforce_action: Deny
      # The lab has namespaces with no owner.
      policy_enforce_accept_violations: true
