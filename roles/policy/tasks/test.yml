---
- name: Run the suites
  bulwark.k8s.role_step:
    step: test
  register: policy_result

- name: Stop unless they passed
  bulwark.k8s.role_step:
    step: require_pass
    result: "{{ policy_result }}"
