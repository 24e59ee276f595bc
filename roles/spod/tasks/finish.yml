---
- name: Wait for the SPOD to reach every node
  when: __spod_has_spec and (spod_wait | bulwark.k8s.enabled or spod_restore | bulwark.k8s.enabled)
  bulwark.k8s.spod_wait:
    previous: "{{ __spod_before }}"
    wait_timeout: "{{ spod_wait_timeout }}"
    restore: "{{ spod_restore | bulwark.k8s.enabled and 'SecurityProfilesOperatorDaemon' in __policy_gate.changes | map(attribute='resource.kind') }}"
    dest: "{{ __common_steps }}/spod-rollout"
  register: spod_rollout
  failed_when: spod_rollout.result_file is not defined
