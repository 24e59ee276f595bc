---
- name: Audit the cluster
  bulwark.k8s.policy_audit:
    installed_policies: "{{ policy_audit_installed }}"
    namespaces: "{{ policy_audit_namespaces }}"
    baseline: "{{ __policy_objects if policy_audit_baseline | bool else [] }}"
    baseline_paths: "{{ __policy_object_paths if policy_audit_baseline | bool else [] }}"
    kubeconfig: "{{ bulwark_kubeconfig | default(omit) }}"
    context: "{{ __common_context }}"
  register: policy_result
  failed_when: false
