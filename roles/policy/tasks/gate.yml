---
- name: Check the cluster
  # Whatever the play says, or a failed check would be followed by the write.
  ignore_errors: false
  module_defaults:
    group/bulwark.k8s.checks:
      waivers: "{{ bulwark_waivers | default(omit) }}"
      waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
      root: "{{ __common_root }}"
      # The conclusion shows the findings.
      max_findings: 0
    group/bulwark.k8s.cluster: "{{ {} if __common_mode == 'plan' else __common_connection }}"
    bulwark.k8s.policy_evaluate: &policy_options
      policies: "{{ policy_definitions }}"
      policy_paths: "{{ policy_paths }}"
      http_allow: "{{ policy_http_allow }}"
      http_timeout: "{{ policy_http_timeout | default(omit) }}"
      cue_timeout: "{{ policy_cue_timeout | default(omit) }}"
      namespace: "{{ bulwark_namespace | default(omit) }}"
      dest: "{{ __common_steps }}/gate"
    bulwark.k8s.policy_audit: *policy_options
    bulwark.k8s.gated_apply: *policy_options
    bulwark.k8s.policy_install: *policy_options
  block:
    - name: Settle which roles take part
      ansible.builtin.set_fact:
        __policy_roles: "{{ policy_batch_roles }}"

    - name: Refuse to send several hosts to one server
      when:
        - __common_mode != 'plan'
        - lookup('ansible.builtin.env', 'K8S_AUTH_HOST') | length > 0
        - bulwark_cluster_uid | default('', true) == ''
        # A slice cannot see the hosts of the others.
        - ansible_play_hosts_all | length > 1 or awx_workflow_job_id is defined
      ansible.builtin.fail:
        msg: K8S_AUTH_HOST would send every host to the same cluster. Unset it, or pin this host with bulwark_cluster_uid.

    - name: Render each role's objects
      ansible.builtin.include_role:
        name: bulwark.k8s.{{ __policy_role }}
        tasks_from: render
        public: true
      loop: "{{ __policy_roles }}"
      loop_control:
        loop_var: __policy_role
      vars: &on_the_controller
        ansible_connection: local
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        ansible_become: false
        # Keeps a module's arguments, Secrets among them, out of temporary files.
        ansible_pipelining: true

    # Without the variables above, which would follow a delegated task to its machine.
    - name: Inspect the servers' machines
      when: __policy_has_machines
      ansible.builtin.include_role:
        name: bulwark.k8s.server_config
        tasks_from: inspect

    # One batch, so that a refusal of any role's object stops the writes of all.
    - name: Take them through the gate
      when: __policy_needs_gate
      ansible.builtin.include_tasks: "{{ __policy_task_files[__common_mode] }}"
      vars: *on_the_controller

    - name: Let each role finish
      ansible.builtin.include_role:
        name: bulwark.k8s.{{ __policy_role }}
        tasks_from: finish
      loop: "{{ __policy_roles if __policy_may_write else [] }}"
      loop_control:
        loop_var: __policy_role
      vars: *on_the_controller

    - name: Write to the servers' machines
      when: __policy_has_machines and __policy_may_write
      ansible.builtin.include_role:
        name: bulwark.k8s.server_config
        tasks_from: deliver

    - name: Join the results
      bulwark.k8s.conclude: &conclusion
        steps: "{{ __common_steps }}"
        mode: "{{ __common_mode }}"
        run_id: "{{ __common_run_id }}"
        cluster_name: "{{ inventory_hostname }}"
        dest: "{{ __policy_output }}.{{ __common_mode }}.json"
      register: policy_result
      failed_when: false
      vars: *on_the_controller
  rescue:
    - name: Join the results, with what cut the run short
      bulwark.k8s.conclude:
        <<: *conclusion
        failure: >-
          {{ ansible_failed_result.results | default([ansible_failed_result]) | selectattr('failed', 'defined') | selectattr('failed')
             | map(attribute='msg', default='') | select | join('\n') or 'a task failed' }}
      register: policy_result
      failed_when: false
      vars: *on_the_controller

- name: Conclude
  ansible.builtin.import_tasks: conclude.yml
