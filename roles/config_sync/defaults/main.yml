---
config_sync_reconcilers: []
