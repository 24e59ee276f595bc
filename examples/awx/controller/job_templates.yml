---
# Only plan and audit are sliced: each slice of an apply would have a canary of its own.
- {name: Fleet plan, playbook: plan.yml, job_slice_count: 4}
- {name: Fleet audit, playbook: audit.yml, job_slice_count: 4, connects: true, survey: audit}
- {name: Fleet apply, playbook: apply.yml, job_slice_count: 1, connects: true, survey: apply, asks_for_limit: true}
# A sliced template takes no limit, since AWX fails a job whose limit leaves a slice empty.
- {name: Plan some clusters, playbook: plan.yml, job_slice_count: 1, asks_for_limit: true}
- {name: Audit some clusters, playbook: audit.yml, job_slice_count: 1, connects: true, survey: audit, asks_for_limit: true}
- {name: Fleet audit summary, playbook: report.yml, job_slice_count: 1, extra_vars: {bulwark_mode: audit, report_from_artifacts: true}}
- {name: Fleet apply summary, playbook: report.yml, job_slice_count: 1, extra_vars: {bulwark_mode: apply, report_from_artifacts: true}}
