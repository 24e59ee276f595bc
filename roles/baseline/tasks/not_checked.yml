---
- name: Record that the cluster is not checked, on the controller
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_become: false
  bulwark.k8s.conclude:
    steps: "{{ __common_steps }}"
    mode: "{{ __common_mode }}"
    run_id: "{{ __common_run_id }}"
    cluster_name: "{{ inventory_hostname }}"
    dest: "{{ __common_output }}/baseline.{{ __common_mode }}.json"
    failure: "{{ __baseline_reason }}"
    fail_on: never
