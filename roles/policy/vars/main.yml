---
__policy_mode: "{{ 'plan' if __bulwark_plan_only is defined else bulwark_mode | default('apply') }}"
__policy_objects: "{{ policy_batch_rendered + (policy_manifests | default([], true) if policy_batch_manifests else []) }}"
__policy_object_paths: "{{ policy_manifest_paths if policy_batch_manifests else [] }}"
# A list of names has no folder: its inventory_dir is the text "None".
__policy_root: "{{ bulwark_root | default(inventory_dir if (inventory_dir | default('') | string) is abs else '.') | expanduser | realpath }}"
__policy_output_dir: "{{ [__policy_root, bulwark_output_dir | default('output') | expanduser] | path_join }}"
# A context's name may hold slashes, as an EKS cluster's does.
__policy_output: "{{ __policy_output_dir }}/{{ inventory_hostname | urlencode | replace('/', '%2F') }}/{{ policy_batch_name }}"
