---
- name: Apply the baseline
  ansible.builtin.import_tasks: for_the_report.yml

- name: Stop the rollout if the canary failed, or too many have
  vars:
    __baseline_outcomes: "{{ ansible_play_hosts_all | map('extract', hostvars, ['policy_result', 'passed']) | select('defined') | list }}"
    __baseline_failures: "{{ __baseline_outcomes | reject | list | length }}"
    __baseline_allowed: >-
      {{ __baseline_tolerance[:-1] | int * ansible_play_hosts_all | length // 100 if '%' in __baseline_tolerance else __baseline_tolerance }}
  when: __baseline_outcomes is not any or __baseline_failures | int > __baseline_allowed | int
  ansible.builtin.meta: end_play
