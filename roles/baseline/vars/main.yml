---
# A role with nothing to do is left out, as even a skipped task takes time on every cluster.
__baseline_in_use:
  spod: "{{ spod_spec | default(none) is not none or [spod_profiles | default([]), spod_profile_paths | default([])] is any }}"
  config_sync: "{{ [config_sync_reconcilers | default([])] is any }}"
