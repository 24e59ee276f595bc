---
- name: Report on earlier runs, from their files or their artifacts
  # The test and the filter also make Ansible load its plugins once, here, instead of in every task of every host.
  hosts: "{{ (bulwark_hosts if bulwark_hosts is defined else 'all') | bulwark.k8s.words }}"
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
