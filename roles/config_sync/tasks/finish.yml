---
- name: Wait for the syncs
  when: __config_sync_has_syncs and config_sync_wait | bulwark.k8s.enabled and not ansible_check_mode
  bulwark.k8s.config_sync_info:
    syncs: "{{ config_sync_syncs }}"
    sync_paths: "{{ config_sync_paths }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    checks: [status]
    wait: true
    wait_timeout: "{{ config_sync_wait_timeout }}"
    previous: "{{ __config_sync_before.syncs | default([]) if __policy_gate is changed else [] }}"
    dest: "{{ __common_steps }}/config-sync-wait"
  register: config_sync_status
  failed_when: config_sync_status.result_file is not defined
