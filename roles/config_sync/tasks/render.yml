---
- name: Render the syncs
  when: __config_sync_has_syncs
  ansible.builtin.include_tasks: syncs.yml

- name: Filter each reconciler's credentials
  ansible.builtin.set_fact:
    __config_sync_deployment: >-
      {{ lookup('bulwark.k8s.manifests', __config_sync_entry.template, root=__common_root)
         | bulwark.k8s.filter_reconciler(
             name=__config_sync_entry.get('name'),
             auth=__config_sync_entry.auth,
             source_type=__config_sync_entry.source_type,
             secret_name=__config_sync_entry.get('secret_name'),
             ca_cert_secret_name=__config_sync_entry.get('ca_cert_secret_name'),
             membership=__config_sync_entry.get('membership')) }}
  loop: "{{ config_sync_reconcilers }}"
  loop_control:
    loop_var: __config_sync_entry
    label: "{{ __config_sync_entry.name | default(__config_sync_entry.template) }}"
  register: __config_sync_filtered

- name: Compare every live reconciler with its sync
  when: __common_mode == 'audit' and config_sync_audit | bulwark.k8s.enabled
  bulwark.k8s.config_sync_info:
    namespaces: "{{ policy_audit_namespaces | bulwark.k8s.words }}"
    required: false
    dest: "{{ __common_steps }}/config-sync"
  register: __config_sync_audit
  failed_when: __config_sync_audit.result_file is not defined
