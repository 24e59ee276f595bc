---
- name: Refuse to send several hosts to one server
  when:
    - __common_mode != 'plan'
    - ansible_play_hosts_all | length > 1
    - lookup('ansible.builtin.env', 'K8S_AUTH_HOST') | length > 0
  ansible.builtin.fail:
    msg: K8S_AUTH_HOST would send every host to the same cluster. Unset it, or limit the run to one host.

- name: Check the batch, on the controller
  module_defaults:
    bulwark.k8s.policy_evaluate: &shared_options
      policies: "{{ policy_definitions }}"
      policy_paths: "{{ policy_paths }}"
      waivers: "{{ bulwark_waivers | default(omit) }}"
      waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
      http_allow: "{{ policy_http_allow }}"
      http_timeout: "{{ policy_http_timeout | default(omit) }}"
      cue_timeout: "{{ policy_cue_timeout | default(omit) }}"
      root: "{{ __common_root }}"
      namespace: "{{ bulwark_namespace | default(omit) }}"
      dest: "{{ __policy_output }}.{{ __common_mode }}.json"
    bulwark.k8s.policy_audit: *shared_options
    bulwark.k8s.gated_apply: *shared_options
    bulwark.k8s.policy_install: *shared_options
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    # Keeps the module's arguments, Secrets among them, out of temporary files.
    ansible_pipelining: true
  block:
    - name: Run the tasks of the mode
      ansible.builtin.include_tasks: "{{ __policy_task_files[__common_mode] }}"

- name: Conclude
  ansible.builtin.import_tasks: conclude.yml
