---
- name: Start with no reconcilers
  ansible.builtin.set_fact:
    config_sync_rendered: []

- name: Filter each reconciler's credentials
  ansible.builtin.set_fact:
    config_sync_rendered: "{{ config_sync_rendered + [__config_sync_template | bulwark.k8s.filter_reconciler(**__config_sync_settings)] }}"
  vars:
    __config_sync_template: "{{ lookup('bulwark.k8s.manifests', config_sync_reconciler.template, root=__config_sync_root) }}"
    __config_sync_settings: "{{ config_sync_reconciler | dict2items | rejectattr('key', '==', 'template') | items2dict }}"
  loop: "{{ config_sync_reconcilers }}"
  loop_control:
    loop_var: config_sync_reconciler
    label: "{{ config_sync_reconciler.name | default(config_sync_reconciler.template) }}"
