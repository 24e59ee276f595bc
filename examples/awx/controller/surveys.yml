---
audit:
  name: Audit
  description: What to look at
  spec:
    - variable: policy_audit_namespaces
      question_name: Namespaces
      question_description: Separated by commas or lines. With none, each whole cluster is audited.
      type: textarea
      required: false
      default: ""
    - variable: policy_audit_baseline
      question_name: Report drift from the baseline
      type: multiplechoice
      required: true
      choices: ["true", "false"]
      default: "true"
apply:
  name: Rollout
  description: How fast to go, and when to stop
  spec:
    - variable: bulwark_waves
      question_name: Waves
      question_description: Counts or percentages of the clusters. The first is the canary, and the last repeats.
      type: text
      required: true
      default: 1, 25%, 100%
    - variable: bulwark_max_failures
      question_name: Failures to tolerate
      question_description: A count or a percentage.
      type: text
      required: true
      default: "0"
    - variable: bulwark_on_failure
      question_name: When a write fails
      type: multiplechoice
      required: true
      choices: [stop, rollback]
      default: stop
