---
- name: Validate the SPOD's spec
  when: spod_spec is defined and spod_spec is not none
  bulwark.k8s.spod_config:
    spec: "{{ spod_spec }}"
    operator_version: "{{ spod_operator_version | default(omit) }}"
    namespace: "{{ spod_namespace }}"
    waivers: "{{ bulwark_waivers | default(omit) }}"
    waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
    root: "{{ __common_root }}"
  register: __spod_config
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    ansible_pipelining: true

- name: Keep the SPOD for the gate
  ansible.builtin.set_fact:
    spod_rendered: "{{ [] if __spod_config is skipped else [__spod_config.manifest] }}"
