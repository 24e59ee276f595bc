---
scenario:
  name: hsts
