---
# Paths are relative to the inventory's folder.
policy_paths: [policies]
policy_manifest_paths: [manifests]

# For plan, which has no cluster to ask.
spod_operator_version: "0.10.1"
spod_spec:
  enableLogEnricher: true
  enableSelinux: false

config_sync_paths: [syncs]
