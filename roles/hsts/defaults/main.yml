---
hsts_repair: false
hsts_namespaces: []
