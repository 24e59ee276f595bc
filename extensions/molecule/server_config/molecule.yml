---
scenario:
  name: server_config
