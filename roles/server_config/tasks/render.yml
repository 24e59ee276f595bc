---
- name: Refuse to go on without a machine that is needed
  when:
    - __common_mode != 'plan'
    - server_config_hosts | length == 0
    - server_config_config_map | default({}, true) | length == 0 or server_config_check_files | bulwark.k8s.enabled or server_config_extra_files | length > 0
  ansible.builtin.fail:
    msg: >-
      server_config_hosts is empty. Name the machines, or set server_config_config_map
      without server_config_check_files and server_config_extra_files.

- name: Validate and render the server config
  bulwark.k8s.server_config:
    kind: "{{ server_config_kind }}"
    config: "{{ server_config_spec | default(omit) }}"
    config_path: "{{ server_config_path | default(omit, true) }}"
    directory: "{{ server_config_directory }}"
    extra_files: "{{ server_config_extra_files }}"
    config_map: "{{ server_config_config_map | default(omit, true) }}"
    tls_profile: "{{ server_config_tls_profile | default(omit, true) }}"
    cis: "{{ server_config_cis }}"
    server_name: "{{ server_config_name | default(omit, true) }}"
    lease_namespace: "{{ server_config_lease_namespace | default(omit, true) }}"
    single_node: "{{ server_config_single_node }}"
    review_dir: "{{ __common_output ~ '/server-config' if __common_mode == 'plan' else omit }}"
    fail_on: "{{ __server_config_fail_on }}"
    dest: "{{ __common_steps }}/server-config"
  register: __server_config
  # Only then does it return the credentials that the machines need.
  no_log: "{{ __common_mode != 'plan' and server_config_hosts | length > 0 }}"

- name: Keep the ConfigMap for the gate
  ansible.builtin.set_fact:
    server_config_rendered: "{{ __server_config.manifests }}"
