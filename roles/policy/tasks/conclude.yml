---
- name: Report
  ansible.builtin.debug:
    msg: "{{ policy_result.msg.splitlines() }}"

# The module's failure is held back to here, so that it reads as lines. A result with no verdict has not passed.
- name: Stop unless it passed
  when: policy_result.passed | default(false) is not true and __policy_report_follows is not defined
  ansible.builtin.fail:
    msg: "{{ inventory_hostname }} did not pass. {{ policy_result.msg.splitlines() | first }}"
