---
- name: Check the cluster
  module_defaults:
    group/bulwark.k8s.checks:
      waivers: "{{ bulwark_waivers | default(omit) }}"
      waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
      root: "{{ __common_root }}"
      # The conclusion shows the findings.
      max_findings: 0
    group/bulwark.k8s.cluster:
      kubeconfig: "{{ omit if __common_mode == 'plan' else bulwark_kubeconfig | default(omit) }}"
      context: "{{ omit if __common_mode == 'plan' else __common_context }}"
      root: "{{ __common_root }}"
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
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    # Keeps a module's arguments, Secrets among them, out of temporary files.
    ansible_pipelining: true
  block:
    - name: Refuse to send several hosts to one server
      when:
        - __common_mode != 'plan'
        - ansible_play_hosts_all | length > 1
        - lookup('ansible.builtin.env', 'K8S_AUTH_HOST') | length > 0
      ansible.builtin.fail:
        msg: K8S_AUTH_HOST would send every host to the same cluster. Unset it, or limit the run to one host.

    - name: Render each role's objects
      ansible.builtin.include_role:
        name: bulwark.k8s.{{ __policy_role }}
        tasks_from: render
        public: true
      loop: "{{ policy_batch_roles }}"
      loop_control:
        loop_var: __policy_role

    # One batch, so that a refusal of any role's object stops the writes of all.
    - name: Take them through the gate
      when: __policy_needs_gate
      ansible.builtin.include_tasks: "{{ __policy_task_files[__common_mode] }}"

    - name: Let each role finish
      ansible.builtin.include_role:
        name: bulwark.k8s.{{ __policy_role }}
        tasks_from: finish
      loop: "{{ policy_batch_roles if __common_mode == 'apply' and (not __policy_needs_gate or __policy_gate.passed) else [] }}"
      loop_control:
        loop_var: __policy_role

    - name: Join the results
      bulwark.k8s.conclude: &conclusion
        steps: "{{ __common_steps }}"
        mode: "{{ __common_mode }}"
        run_id: "{{ __common_run_id }}"
        cluster_name: "{{ inventory_hostname }}"
        dest: "{{ __policy_output }}.{{ __common_mode }}.json"
      register: policy_result
      failed_when: false
  rescue:
    - name: Join the results, with what cut the run short
      bulwark.k8s.conclude:
        <<: *conclusion
        failure: >-
          {{ ansible_failed_result.results | default([ansible_failed_result]) | selectattr('failed', 'defined') | selectattr('failed')
             | map(attribute='msg', default='') | select | join('\n') or 'a task failed' }}
      register: policy_result
      failed_when: false

- name: Conclude
  ansible.builtin.import_tasks: conclude.yml
