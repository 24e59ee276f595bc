---
report_formats: [html, json]
report_from_artifacts: false
report_artifact_findings: 20
report_publish: false
report_api_group: wgpolicyk8s.io
