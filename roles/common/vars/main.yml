---
# A list of names has no folder: its inventory_dir is the text "None".
__common_root: "{{ bulwark_root | default(inventory_dir if (inventory_dir | default('') | string) is abs else '.') | expanduser | realpath }}"
