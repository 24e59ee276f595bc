---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: >-
        Render, gate, apply and audit a SPOD, Config Sync reconcilers and your own manifests across a fleet,
        under ClusterValidatePolicy rules that you can test, waive and have the cluster enforce.
    release_date: "2026-12-25"
