---
- name: Start with no reconcilers
  ansible.builtin.set_fact:
    config_sync_rendered: []

- name: Filter each reconciler's credentials
  ansible.builtin.set_fact:
    config_sync_rendered: "{{ config_sync_rendered + [__config_sync_filtered] }}"
  vars:
    __config_sync_filtered: >-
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
