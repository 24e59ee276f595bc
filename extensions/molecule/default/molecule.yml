---
# The baseline and report roles, on the example fleet's variables.
scenario:
  name: default
