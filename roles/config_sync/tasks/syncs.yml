---
# The gate finds any fault that keeps this from looking.
- name: Find the Membership, and note how the syncs stand
  when: __common_mode != 'plan' and (config_sync_templates | length > 0 or config_sync_wait | bulwark.k8s.enabled)
  bulwark.k8s.config_sync_info:
    syncs: "{{ config_sync_syncs }}"
    sync_paths: "{{ config_sync_paths }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    checks: []
  register: __config_sync_before
  failed_when: false

# On a cluster the gate does the judging, as it can see the Secrets that are already there.
- name: Validate the syncs
  bulwark.k8s.config_sync_config:
    <<: &rendering
      syncs: "{{ config_sync_syncs }}"
      sync_paths: "{{ config_sync_paths }}"
      namespace: "{{ bulwark_namespace | default(omit) }}"
      secrets: "{{ config_sync_secrets }}"
      templates: "{{ config_sync_templates }}"
      membership: "{{ (config_sync_membership if __common_mode == 'plan' else __config_sync_before.membership) | default(omit, true) }}"
      fail_on: "{{ 'never' if __common_mode == 'plan' else 'error' }}"
    references: "{{ policy_references + (policy_manifests if policy_batch_manifests else []) if __common_mode == 'plan' else [] }}"
    reference_paths: "{{ __policy_known_paths if __common_mode == 'plan' else [] }}"
    dest: "{{ __common_steps ~ '/config-sync' if __common_mode == 'plan' else omit }}"

# Apart from the task above, whose messages no_log would hide.
- name: Keep the syncs and their Secrets for the gate
  bulwark.k8s.config_sync_config: *rendering
  register: __config_sync_objects
  no_log: true
