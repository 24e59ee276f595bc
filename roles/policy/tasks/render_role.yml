---
- name: Render the role's objects
  bulwark.k8s.cluster_run:
    step: render
    roles: ["{{ __policy_rendered_role }}"]
  register: __policy_rendering
  no_log: true

- name: Stop unless they are valid
  bulwark.k8s.role_step:
    step: require_pass
    result: "{{ {'passed': __policy_rendering.passed, 'msg': __policy_rendering.msg} }}"

- name: Keep them
  ansible.builtin.set_fact:  # noqa: var-naming[no-jinja]
    "{{ __policy_rendered_role }}_rendered": "{{ __policy_rendering.rendered }}"
  no_log: true
