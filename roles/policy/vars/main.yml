---
__policy_enforcing: "{{ policy_batch_manifests and policy_enforce_target | default('', true) != '' }}"
__policy_task_files:
  plan: "{{ 'compile' if __policy_enforcing else 'plan' }}.yml"
  apply: "{{ 'install' if __policy_enforcing else 'apply' }}.yml"
  audit: audit.yml
__policy_rendered: "{{ query('ansible.builtin.vars', *(__policy_roles | map('regex_replace', '$', '_rendered'))) | flatten(1) }}"
__policy_objects: "{{ __policy_rendered + (policy_manifests | default([], true) if policy_batch_manifests else []) }}"
__policy_object_paths: "{{ policy_manifest_paths if policy_batch_manifests else [] }}"
__policy_known_paths: >-
  {{ (__policy_object_paths.split(',') if __policy_object_paths is string else __policy_object_paths)
     + (policy_reference_paths.split(',') if policy_reference_paths is string else policy_reference_paths) }}
__policy_has_objects: "{{ __policy_objects | length > 0 or __policy_object_paths | length > 0 }}"
# A role may have work of its own and no objects. With no such role, the gate says that there is nothing to check.
__policy_needs_gate: >-
  {{ __policy_roles | length == 0 or __policy_enforcing or __policy_has_objects
     or (__common_mode == 'audit'
         and [policy_batch_manifests and policy_gate | bulwark.k8s.enabled, policy_paths, policy_definitions,
              policy_audit_installed | bulwark.k8s.enabled] is any) }}
__policy_output: "{{ __common_output }}/{{ policy_batch_name }}"
__policy_may_write: "{{ __common_mode == 'apply' and (not __policy_needs_gate or __policy_gate.passed) }}"
__policy_has_machines: "{{ __common_mode != 'plan' and 'server_config' in __policy_roles and server_config_hosts | length > 0 }}"
