---
__config_sync_root: "{{ bulwark_root | default(inventory_dir, true) | default('.', true) | expanduser | realpath }}"
