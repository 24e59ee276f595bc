---
- name: Report on the fleet
  block:
    - name: Merge the results  # noqa: run-once[task]
      run_once: true
      bulwark.k8s.role_step:
        step: report
      register: report_result

    - name: Fail what did not pass
      bulwark.k8s.role_step:
        step: conclude
      register: __report_conclusion
  always:
    - name: Show the verdict  # noqa: run-once[task]
      run_once: true
      bulwark.k8s.role_step:
        step: show
