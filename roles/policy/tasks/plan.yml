---
- name: Evaluate the policies
  bulwark.k8s.policy_evaluate:
    policies: "{{ policy_definitions }}"
    policy_paths: "{{ policy_paths }}"
    resources: "{{ policy_batch_objects }}"
    resource_paths: "{{ policy_batch_paths }}"
    root: "{{ __policy_root }}"
    namespace: "{{ bulwark_namespace | default(omit) }}"
    dest: "{{ __policy_output }}.plan.json"
  register: policy_result
  failed_when: false

- name: Write the rendered objects
  when: (__policy_output | dirname) is directory
  ansible.builtin.copy:
    content: "{{ policy_batch_objects | bulwark.k8s.to_masked_yaml }}"
    dest: "{{ __policy_output }}.yaml"
    mode: "0644"
