---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: >-
        Plan, apply in waves and audit a SPOD, Config Sync, HSTS policies, server configs and your own manifests
        across a fleet, under ClusterValidatePolicy rules that you can test, waive and have the cluster enforce,
        with one report from a shell or AWX.
    release_date: "2026-12-25"
