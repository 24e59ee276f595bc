---
# Until a run has waited.
spod_rollout: {changed: false, skipped: true}  # noqa: var-naming[no-role-prefix]
config_sync_status: {changed: false, skipped: true}  # noqa: var-naming[no-role-prefix]
