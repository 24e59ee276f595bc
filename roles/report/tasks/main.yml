---
- name: Report on the fleet
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
  block:
    - name: Merge the results  # noqa: run-once[task]
      run_once: true
      bulwark.k8s.report:
        results: "{{ [] if report_from_artifacts | bulwark.k8s.enabled else __report_files }}"
        summaries: "{{ __report_artifacts if report_from_artifacts | bulwark.k8s.enabled else [] }}"
        expected_clusters: "{{ __report_clusters }}"
        mode: "{{ __common_mode }}"
        run_id: "{{ __report_run_id | default(omit, true) }}"
        previous: "{{ report_previous | default([__report_dir ~ '/report.json'] if (__report_dir ~ '/report.json') is exists else []) }}"
        formats: "{{ report_formats | bulwark.k8s.words }}"
        dest: "{{ __report_dir if report_formats | bulwark.k8s.words else omit }}"
        api_group: "{{ report_api_group }}"
        set_name: bulwark-{{ __common_mode }}
        artifact_prefix: "{{ __report_prefix }}"
        artifact_findings: "{{ report_artifact_findings }}"
        root: "{{ __common_root }}"
      register: report_result
      failed_when: false

    - name: Leave each cluster's result for the next job of a workflow  # noqa: run-once[task]
      run_once: true
      when: report_result.artifacts is defined
      ansible.builtin.set_stats:
        data: "{{ report_result.artifacts }}"
        aggregate: false

    - name: Publish the findings in each cluster
      when: report_publish | bulwark.k8s.enabled and __bulwark_fixed_mode is not defined
      bulwark.k8s.report_publish:
        results: "{{ report_results | default([__common_output ~ '/baseline.' ~ __common_mode ~ '.json']) }}"
        cluster_name: "{{ inventory_hostname }}"
        mode: "{{ __common_mode }}"
        run_id: "{{ __report_run_id | default(omit, true) }}"
        api_group: "{{ report_api_group }}"
        set_name: bulwark-{{ __common_mode }}
      module_defaults:
        group/bulwark.k8s.cluster: "{{ __common_connection }}"

    # All of them, if the fault lies with no host of this play.
    - name: Fail the clusters that did not pass
      when:
        - report_result.passed | default(false) is not true
        - inventory_hostname not in __report_passing or ansible_play_hosts_all is subset(__report_passing)
      ansible.builtin.fail:
        msg: Not passed.
  always:
    - name: Show the fleet  # noqa: run-once[task]
      run_once: true
      ansible.builtin.debug:
        msg: "{{ report_result.msg.splitlines() + report_result.files | default({}) | dict2items | map(attribute='value') | list }}"
