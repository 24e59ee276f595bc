---
__baseline_tolerance: "{{ bulwark_max_failures | default(0, true) | string | trim }}"
# A role with nothing to do is left out, as even a skipped task takes time on every cluster.
__baseline_in_use:
  spod: "{{ spod_spec | default(none) is not none or [spod_profiles | default([]), spod_profile_paths | default([])] is any }}"
  config_sync: >-
    {{ [config_sync_syncs | default([]), config_sync_paths | default([]), config_sync_secrets | default([]), config_sync_reconcilers | default([]),
        __common_mode == 'audit' and config_sync_audit | default(true) | bulwark.k8s.enabled] is any }}
  hsts: "{{ hsts_policies | default(none) is not none }}"
  server_config: "{{ server_config_spec | default(none) is not none or server_config_path | default('', true) != '' }}"
