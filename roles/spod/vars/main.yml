---
__spod_has_spec: "{{ spod_spec is defined and spod_spec is not none }}"
spod_rendered: "{{ __spod_config.profiles + ([__spod_config.manifest] if __spod_has_spec else []) }}"
