---
- name: Report on earlier runs, from their files or their artifacts
  hosts: "{{ bulwark_hosts | default('all') }}"
  gather_facts: false
  tasks:
    - name: Refuse to guess which run is meant  # noqa: run-once[task]
      run_once: true
      when: bulwark_mode is not defined or not (bulwark_run_id is defined or report_from_artifacts | default(false) | bulwark.k8s.enabled)
      ansible.builtin.fail:
        msg: Set bulwark_mode to the mode that ran, and either bulwark_run_id or report_from_artifacts.

    - name: Report
      ansible.builtin.import_role:
        name: bulwark.k8s.report
