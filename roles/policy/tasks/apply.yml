---
- name: Gate and apply
  bulwark.k8s.gated_apply:
    policies: "{{ policy_definitions }}"
    policy_paths: "{{ policy_paths }}"
    gate: "{{ policy_gate }}"
    resources: "{{ policy_batch_objects }}"
    resource_paths: "{{ policy_batch_paths }}"
    root: "{{ __policy_root }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    force_conflicts: "{{ bulwark_force_conflicts | default(omit) }}"
    kubeconfig: "{{ bulwark_kubeconfig | default(omit) }}"
    # Never the current context by default: every host would reach the same cluster.
    context: "{{ bulwark_context | default(inventory_hostname) }}"
    dest: "{{ __policy_output }}.apply.json"
  register: policy_result
  failed_when: false
