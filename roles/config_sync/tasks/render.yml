---
- name: Render into config_sync_rendered
  ansible.builtin.import_role:
    name: bulwark.k8s.policy
    tasks_from: render_role
  vars:
    __policy_rendered_role: config_sync
