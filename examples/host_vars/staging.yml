---
spod_spec:
  enableLogEnricher: true
  enableSelinux: false
  verbosity: 1
