---
- name: Check the batch, on the controller
  ansible.builtin.include_tasks: "{{ __policy_mode }}.yml"
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
    # Keeps the module's arguments, Secrets among them, out of temporary files.
    ansible_pipelining: true

- name: Report
  ansible.builtin.debug:
    msg: "{{ policy_result.msg.splitlines() }}"

# The module's failure is held back to here, so that it reads as lines. A result with no verdict has not passed.
- name: Stop unless the batch passed
  when: policy_result.passed | default(false) is not true
  ansible.builtin.fail:
    msg: "{{ inventory_hostname }} did not pass. {{ policy_result.msg.splitlines() | first }}"
