---
# Add to .gitlab-ci.yml. The findings show among the merge request's test results.
policy:
  image: python:3.12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  before_script:
    - pip install ansible-core
    - ansible-galaxy collection install --requirements-file collections/requirements.yml
    - pip install --requirement ~/.ansible/collections/ansible_collections/bulwark/k8s/requirements.txt
  script:
    - ansible-playbook bulwark.k8s.check -e policy_paths=policies -e policy_manifest_paths=manifests -e report_formats=junit
  artifacts:
    when: always
    reports:
      junit: output/reports/check/report.xml
