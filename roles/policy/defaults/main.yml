---
policy_paths: []
policy_definitions: []
policy_manifest_paths: []
policy_manifests: []
policy_gate: true
