---
- name: Audit the cluster
  bulwark.k8s.policy_audit:
    installed_policies: "{{ policy_audit_installed }}"
    namespaces: "{{ policy_audit_namespaces | bulwark.k8s.words }}"
    baseline: "{{ __policy_objects if policy_audit_baseline | bulwark.k8s.enabled else [] }}"
    baseline_paths: "{{ __policy_object_paths if policy_audit_baseline | bulwark.k8s.enabled else [] }}"
  register: __policy_gate
  failed_when: __policy_gate.result_file is not defined
