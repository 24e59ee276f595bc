---
- name: Start with no answers
  ansible.builtin.set_fact:
    __server_config_answers: []

# Not a loop on the module, in which ansible-core 2.22 gives a machine the connection of the one before.
- name: Inspect each machine
  ansible.builtin.include_tasks: inspect_one.yml
  loop: "{{ server_config_hosts }}"
  loop_control:
    loop_var: __server_config_host

- name: Judge the machines
  bulwark.k8s.server_results:
    results: "{{ __server_config_answers }}"
    fail_on: "{{ __server_config_fail_on }}"
    dest: "{{ __common_steps }}/server-machines"
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
