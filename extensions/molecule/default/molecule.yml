---
# The baseline role, on the example fleet's variables.
scenario:
  name: default
