---
__spod_has_spec: "{{ spod_spec is defined and spod_spec is not none }}"
