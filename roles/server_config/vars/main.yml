---
# A play of clusters may set `connection: local`, which a machine with no ansible_connection would otherwise inherit.
__server_config_transport: "{{ lookup('ansible.builtin.config', 'DEFAULT_TRANSPORT') }}"
__server_config_fail_on: "{{ 'violation' if __common_mode == 'apply' else 'never' }}"
