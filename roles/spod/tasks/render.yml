---
- name: Render for the operator, on the controller
  when: __spod_has_spec or spod_profiles | length > 0 or spod_profile_paths | length > 0
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    ansible_pipelining: true
  block:
    - name: Find the operator
      when: __common_mode != 'plan'
      bulwark.k8s.spod_info:
        namespace: "{{ spod_namespace | default(omit, true) }}"
        kubeconfig: "{{ bulwark_kubeconfig | default(omit) }}"
        context: "{{ __common_context }}"
        root: "{{ __common_root }}"
      register: __spod_before

    # On a cluster the gate does the judging, as it knows what is already there.
    - name: Validate the SPOD's spec and the profiles
      bulwark.k8s.spod_config:
        spec: "{{ spod_spec if __spod_has_spec else {} }}"
        operator_version: "{{ __spod_before.operator_version | default(spod_operator_version | default(omit)) }}"
        namespace: "{{ __spod_before['namespace'] | default(spod_namespace | default(omit, true)) }}"
        profiles: "{{ spod_profiles }}"
        profile_paths: "{{ spod_profile_paths }}"
        profile_namespace: "{{ bulwark_namespace | default(omit) }}"
        keep_operator_tolerations: "{{ spod_keep_operator_tolerations }}"
        partial: true
        fail_on: "{{ 'violation' if __common_mode == 'plan' and not spod_accept_profile_loss | bool else 'error' }}"
        max_findings: "{{ 0 if __common_mode == 'apply' else omit }}"
        waivers: "{{ bulwark_waivers | default(omit) }}"
        waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
        root: "{{ __common_root }}"
      register: __spod_config

- name: Keep the profiles and the SPOD for the gate
  ansible.builtin.set_fact:
    spod_rendered: "{{ [] if __spod_config is skipped else __spod_config.profiles + ([__spod_config.manifest] if __spod_has_spec else []) }}"
