---
- name: Evaluate the policies
  bulwark.k8s.policy_evaluate:
    policies: "{{ policy_definitions }}"
    policy_paths: "{{ policy_paths }}"
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    root: "{{ __policy_root }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    dest: "{{ __policy_output }}.plan.json"
  register: policy_result
  failed_when: false

- name: Write the rendered objects
  when: (__policy_output | dirname) is directory
  ansible.builtin.copy:
    content: "{{ __policy_objects | bulwark.k8s.to_masked_yaml }}"
    dest: "{{ __policy_output }}.yaml"
    mode: "0644"
