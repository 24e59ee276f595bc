---
- name: Audit, gate, install the policies and apply
  bulwark.k8s.policy_install:
    target: "{{ policy_enforce_target }}"
    action: "{{ policy_enforce_action | default(omit, true) }}"
    exempt_namespaces: "{{ policy_enforce_exempt_namespaces }}"
    accept_unsupported: "{{ policy_enforce_accept_unsupported }}"
    set_name: "{{ policy_enforce_set }}"
    accept_violations: "{{ policy_enforce_accept_violations }}"
    prune: "{{ policy_enforce_prune }}"
    gate: "{{ policy_gate }}"
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    accept_profile_loss: "{{ spod_accept_profile_loss | default(omit) }}"
    on_failure: "{{ bulwark_on_failure | default(omit, true) }}"
    force_conflicts: "{{ bulwark_force_conflicts | default(omit) }}"
  register: __policy_gate
  failed_when: __policy_gate.result_file is not defined
