---
scenario:
  name: policy
