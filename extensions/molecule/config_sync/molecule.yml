---
scenario:
  name: config_sync
