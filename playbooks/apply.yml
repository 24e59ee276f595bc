---
# So that a cluster that is down fails alone, and is never the canary.
- name: Find the clusters that answer
  # The test and the filter also make Ansible load its plugins once, here, instead of in every task of every host.
  hosts: "{{ (bulwark_hosts if bulwark_hosts is defined else 'all') | bulwark.k8s.words }}"
  gather_facts: false
  vars:
    bulwark_mode: apply
  tasks:
    - name: Prepare the rollout
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: before_the_waves

- name: Render, gate and apply the baseline, in waves
  hosts: "{{ bulwark_hosts | default('all') | bulwark.k8s.words + ['&bulwark_answering'] }}"
  serial: >-
    {{ ['100%'] if ansible_check_mode
       else bulwark_waves | default('1, 25%, 100%', true) | bulwark.k8s.words | select('match', '[1-9][0-9]*%?$') | list }}
  gather_facts: false
  vars:
    bulwark_mode: apply
  tasks:
    - name: Apply one wave
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: wave

- name: Report on the fleet
  hosts: "{{ bulwark_hosts | default('all') | bulwark.k8s.words }}"
  gather_facts: false
  vars:
    bulwark_mode: apply
  roles:
    - role: bulwark.k8s.report
