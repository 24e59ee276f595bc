---
requires_ansible: ">=2.16.0"
action_groups:
  cluster:
    - cluster_info
    - config_sync
    - config_sync_info
    - gated_apply
    - hsts_evaluate
    - policy_audit
    - policy_compile
    - policy_install
    - report_publish
    - spod
    - spod_info
    - spod_wait
  checks:
    - config_sync
    - config_sync_config
    - config_sync_info
    - gated_apply
    - hsts_evaluate
    - policy_audit
    - policy_compile
    - policy_evaluate
    - policy_fix
    - policy_install
    - policy_test
    - server_config
    - server_results
    - spod
    - spod_config
    - spod_wait
