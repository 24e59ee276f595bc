---
- name: Reach the machine
  bulwark.k8s.role_step:
    step: "{{ __server_config_step }}"
  delegate_to: "{{ __server_config_machine }}"
  # A play of clusters may set `connection: local`, which a machine with no ansible_connection would otherwise inherit.
  connection: "{{ lookup('ansible.builtin.config', 'DEFAULT_TRANSPORT') }}"
  vars:
    # Keeps the credentials out of temporary files.
    ansible_pipelining: true
