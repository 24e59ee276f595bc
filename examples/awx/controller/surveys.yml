---
# No question has a default, because AWX would pass it to every job, where it beats the inventory.
# So would an empty answer through the API, which min refuses.
audit:
  name: Audit
  description: What to look at. Where you give no answer, the inventory decides.
  spec:
    - variable: policy_audit_namespaces
      question_name: Namespaces
      question_description: Separated by commas or lines.
      type: textarea
      min: 1
      required: false
    - variable: policy_audit_baseline
      question_name: Report drift from the baseline
      type: multiplechoice
      required: false
      choices: ["true", "false"]
apply:
  name: Rollout
  description: How fast to go, and when to stop. Where you give no answer, the inventory decides.
  spec:
    - variable: bulwark_waves
      question_name: Waves
      question_description: Counts or percentages of the clusters, such as 1, 25%, 100%. The first is the canary.
      type: text
      min: 1
      required: false
    - variable: bulwark_max_failures
      question_name: Failures to tolerate
      question_description: A count or a percentage.
      type: text
      min: 1
      required: false
    - variable: bulwark_on_failure
      question_name: When a write fails
      type: multiplechoice
      required: false
      choices: [stop, rollback]
