---
- name: Judge the Routes by the policies
  when: hsts_policies | length > 0
  bulwark.k8s.hsts_evaluate:
    policies: "{{ hsts_policies }}"
    live: "{{ __common_mode != 'plan' }}"
    domain: "{{ hsts_domain | default(omit) if __common_mode == 'plan' else omit }}"
    resources: "{{ [] if __common_mode == 'audit' else [__hsts_ingress] + (policy_manifests if policy_batch_manifests else []) }}"
    resource_paths: "{{ [] if __common_mode == 'audit' else __policy_object_paths }}"
    references: "{{ policy_references if __common_mode == 'plan' else [] }}"
    reference_paths: "{{ policy_reference_paths if __common_mode == 'plan' else [] }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    namespaces: "{{ {'plan': [], 'apply': hsts_namespaces, 'audit': policy_audit_namespaces or hsts_namespaces}[__common_mode] | bulwark.k8s.words }}"
    preview: "{{ __hsts_applies }}"
    repair: "{{ __hsts_applies and hsts_repair | bulwark.k8s.enabled }}"
    fail_on: "{{ 'violation' if __hsts_applies else 'never' }}"
    dest: "{{ __common_steps }}/hsts"
  register: __hsts_routes

- name: Show the Routes that do not comply, before anything is written
  when: __hsts_applies and __hsts_routes.summary.warn | default(0) > 0
  ansible.builtin.debug:
    msg: "{{ __hsts_routes.msg.splitlines() }}"
