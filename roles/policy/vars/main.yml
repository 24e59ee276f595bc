---
__policy_enforcing: "{{ policy_batch_manifests and policy_enforce_target | default('', true) != '' }}"
__policy_task_files:
  plan: "{{ 'compile' if __policy_enforcing else 'plan' }}.yml"
  apply: "{{ 'install' if __policy_enforcing else 'apply' }}.yml"
  audit: audit.yml
__policy_objects: "{{ policy_batch_rendered + (policy_manifests | default([], true) if policy_batch_manifests else []) }}"
__policy_object_paths: "{{ policy_manifest_paths if policy_batch_manifests else [] }}"
__policy_output_dir: "{{ [__common_root, bulwark_output_dir | default('output') | expanduser] | path_join }}"
# A context's name may hold slashes, as an EKS cluster's does.
__policy_output: "{{ __policy_output_dir }}/{{ inventory_hostname | urlencode | replace('/', '%2F') }}/{{ policy_batch_name }}"
