---
- name: Report on earlier runs, from their files or their artifacts
  # Ansible would call a mistyped pattern a success. This also has it load the filters once, before it forks.
  hosts: >-
    {{ bulwark_hosts | default('all')
       if bulwark_hosts is undefined or query('ansible.builtin.inventory_hostnames', *([bulwark_hosts] | flatten)) | bulwark.k8s.words
       else undef('bulwark_hosts matches no host of the inventory') }}
  gather_facts: false
  strategy: linear
  tasks:
    - name: Refuse to guess which run is meant  # noqa: run-once[task]
      run_once: true
      when: bulwark_mode is not defined or not (bulwark_run_id | default('', true) != '' or report_from_artifacts | default(false) | bulwark.k8s.enabled)
      ansible.builtin.fail:
        msg: Set bulwark_mode to the mode that ran, and either bulwark_run_id or report_from_artifacts.

    - name: Report
      ansible.builtin.import_role:
        name: bulwark.k8s.report
