---
- name: Evaluate the policies
  bulwark.k8s.policy_evaluate:
    resources: "{{ __policy_objects }}"
    resource_paths: "{{ __policy_object_paths }}"
    references: "{{ policy_references }}"
    reference_paths: "{{ policy_reference_paths }}"
  register: __policy_gate
  failed_when: __policy_gate.result_file is not defined

- name: Write the rendered objects
  bulwark.k8s.write_manifests:
    resources: "{{ __policy_objects }}"
    dest: "{{ __policy_output }}.yaml"
