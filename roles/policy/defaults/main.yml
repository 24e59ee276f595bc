---
policy_paths: []
policy_definitions: []
policy_manifest_paths: []
policy_manifests: []
policy_gate: true
policy_reference_paths: []
policy_references: []
policy_http_allow: []
policy_test_paths: [tests]
policy_audit_namespaces: []
policy_audit_installed: false
policy_audit_baseline: true
