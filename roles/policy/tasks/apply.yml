---
- name: Gate and apply
  bulwark.k8s.gated_apply:
    gate: "{{ policy_gate }}"
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    accept_profile_loss: "{{ spod_accept_profile_loss | default(omit) }}"
    on_failure: "{{ bulwark_on_failure | default(omit, true) }}"
    force_conflicts: "{{ bulwark_force_conflicts | default(omit) }}"
  register: __policy_gate
  failed_when: __policy_gate.result_file is not defined
