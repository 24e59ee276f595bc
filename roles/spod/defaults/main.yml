---
spod_namespace: security-profiles-operator
