---
# A list of names has no folder: its inventory_dir is the text "None".
__common_root: "{{ bulwark_root | default(inventory_dir if (inventory_dir | default('') | string) is abs else '.') | expanduser | realpath }}"
__common_mode: "{{ __bulwark_fixed_mode | default(bulwark_mode | default('apply')) }}"
# Never the current context by default: every host would reach the same cluster.
__common_context: "{{ inventory_hostname if bulwark_context | default(none) is none else bulwark_context }}"
