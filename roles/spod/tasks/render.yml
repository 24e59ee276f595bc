---
- name: Find the operator
  when: __common_mode != 'plan'
  bulwark.k8s.spod_info:
    namespace: "{{ spod_namespace | default(omit, true) }}"
  register: __spod_before

# On a cluster the gate does the judging, as it knows what is already there.
- name: Validate the SPOD's spec and the profiles
  bulwark.k8s.spod_config:
    spec: "{{ spod_spec if __spod_has_spec else {} }}"
    operator_version: "{{ __spod_before.operator_version | default(spod_operator_version | default(omit)) }}"
    namespace: "{{ __spod_before['namespace'] | default(spod_namespace | default(omit, true)) }}"
    profiles: "{{ spod_profiles }}"
    profile_paths: "{{ spod_profile_paths }}"
    profile_namespace: "{{ bulwark_namespace | default(omit) }}"
    keep_operator_tolerations: "{{ spod_keep_operator_tolerations }}"
    accept_profile_loss: "{{ spod_accept_profile_loss }}"
    partial: true
    fail_on: "{{ 'never' if __common_mode == 'plan' else 'error' }}"
    dest: "{{ __common_steps ~ '/spod' if __common_mode == 'plan' else omit }}"
  register: __spod_config
