---
- name: Evaluate the policies
  bulwark.k8s.policy_evaluate:
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    references: "{{ policy_references }}"
    reference_paths: "{{ policy_reference_paths }}"
  register: policy_result
  failed_when: false

- name: Write the rendered objects
  when: (__policy_output | dirname) is directory
  ansible.builtin.copy:
    content: "{{ __policy_objects | bulwark.k8s.to_masked_yaml }}"
    dest: "{{ __policy_output }}.yaml"
    mode: "0644"
