---
- name: Wait for the rollout, on the controller
  when:
    - __common_mode == 'apply'
    - __spod_has_spec
    - spod_wait | bool or spod_restore | bool
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    ansible_pipelining: true
  block:
    - name: Wait for the SPOD to reach every node
      bulwark.k8s.spod_wait:
        previous: "{{ __spod_before }}"
        wait_timeout: "{{ spod_wait_timeout }}"
        restore: "{{ spod_restore | bool and 'SecurityProfilesOperatorDaemon' in policy_result.changes | map(attribute='resource.kind') }}"
        waivers: "{{ bulwark_waivers | default(omit) }}"
        waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
        kubeconfig: "{{ bulwark_kubeconfig | default(omit) }}"
        context: "{{ __common_context }}"
        root: "{{ __common_root }}"
      register: spod_rollout

    - name: Report the rollout
      ansible.builtin.debug:
        msg: "{{ spod_rollout.msg.splitlines() }}"
