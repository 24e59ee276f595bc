---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: Render, gate and apply a SPOD, Config Sync reconcilers and your own manifests across a fleet.
    release_date: "2026-12-25"
