---
- name: Compile the policies
  bulwark.k8s.policy_compile:
    target: "{{ policy_enforce_target }}"
    action: "{{ policy_enforce_action | default(omit, true) }}"
    exempt_namespaces: "{{ policy_enforce_exempt_namespaces }}"
    accept_unsupported: "{{ policy_enforce_accept_unsupported }}"
    set_name: "{{ policy_enforce_set }}"
    policies: "{{ policy_definitions }}"
    policy_paths: "{{ policy_paths }}"
    crds: "{{ __policy_objects + policy_references }}"
    crd_paths: "{{ __policy_known_paths }}"
    dest: "{{ __common_steps }}/compile"
  register: __policy_compiled
  failed_when: __policy_compiled.result_file is not defined

- name: Write the compiled policies
  when: __policy_compiled.manifests is defined
  bulwark.k8s.write_manifests:
    resources: "{{ __policy_compiled.manifests }}"
    dest: "{{ __policy_output }}.policies.yaml"

- name: Go on to the objects, if there are any
  when: __policy_has_objects
  ansible.builtin.include_tasks: plan.yml
