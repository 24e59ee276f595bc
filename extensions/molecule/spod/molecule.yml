---
scenario:
  name: spod
