---
__config_sync_has_syncs: "{{ [config_sync_syncs, config_sync_paths, config_sync_secrets] is any }}"
config_sync_rendered: >-
  {{ (__config_sync_objects.manifests if __config_sync_has_syncs else [])
     + (__config_sync_filtered.results | map(attribute='ansible_facts.__config_sync_deployment') | list if config_sync_reconcilers else []) }}
