---
- name: Name the servers that need a restart
  listen: server config changed
  ansible.builtin.debug:
    msg: The server on {{ server_config_changed_hosts | join(', ') }} takes the new config when it restarts.
