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
    crd_paths: >-
      {{ (__policy_object_paths.split(',') if __policy_object_paths is string else __policy_object_paths)
         + (policy_reference_paths.split(',') if policy_reference_paths is string else policy_reference_paths) }}
    waivers: "{{ bulwark_waivers | default(omit) }}"
    waiver_paths: "{{ bulwark_waiver_paths | default(omit) }}"
    root: "{{ __common_root }}"
    dest: "{{ __policy_output }}.compile.json"
  register: policy_result
  failed_when: false

- name: Write the compiled policies
  when: policy_result.manifests is defined and (__policy_output | dirname) is directory
  ansible.builtin.copy:
    content: "{{ policy_result.manifests | bulwark.k8s.to_masked_yaml }}"
    dest: "{{ __policy_output }}.policies.yaml"
    mode: "0644"

- name: Go on to the objects, if there are any
  when: __policy_objects | length > 0 or __policy_object_paths | length > 0
  ansible.builtin.include_tasks: "{{ __policy_next }}"
  loop: [conclude.yml, plan.yml]
  loop_control:
    loop_var: __policy_next
