---
- name: Refuse to send several hosts to one server
  when:
    - ansible_play_hosts_all | length > 1
    - lookup('ansible.builtin.env', 'K8S_AUTH_HOST') | length > 0
  ansible.builtin.fail:
    msg: K8S_AUTH_HOST would send every host to the same cluster. Unset it, or limit the run to one host.

- name: Gate and apply
  bulwark.k8s.gated_apply:
    policies: "{{ policy_definitions }}"
    policy_paths: "{{ policy_paths }}"
    gate: "{{ policy_gate }}"
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    root: "{{ __policy_root }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    force_conflicts: "{{ bulwark_force_conflicts | default(omit) }}"
    kubeconfig: "{{ bulwark_kubeconfig | default(omit) }}"
    # Never the current context by default: every host would reach the same cluster.
    context: "{{ inventory_hostname if bulwark_context | default(none) is none else bulwark_context }}"
    dest: "{{ __policy_output }}.apply.json"
  register: policy_result
  failed_when: false
