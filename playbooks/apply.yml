---
# So that a cluster that is down fails alone, and is never the canary.
- name: Find the clusters that answer
  # Ansible would call a mistyped pattern a success. This also has it load the filters once, before it forks.
  hosts: >-
    {{ bulwark_hosts | default('all')
       if bulwark_hosts is undefined or query('ansible.builtin.inventory_hostnames', *([bulwark_hosts] | flatten)) | bulwark.k8s.words
       else undef('bulwark_hosts matches no host of the inventory') }}
  gather_facts: false
  strategy: linear
  vars:
    bulwark_mode: apply
  tasks:
    - name: Prepare the rollout
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: before_the_waves

- name: Render, gate and apply the baseline, in waves
  hosts: "{{ [bulwark_hosts | default('all'), '&bulwark_answering'] | flatten }}"
  serial: >-
    {{ ['100%'] if ansible_check_mode or 'bulwark_answering' not in groups
       else bulwark_waves | default(hostvars[groups.bulwark_answering[0]].bulwark_waves | default('')) | bulwark.k8s.words or [1, '25%', '100%'] }}
  gather_facts: false
  strategy: linear
  vars:
    bulwark_mode: apply
  tasks:
    - name: Apply one wave
      ansible.builtin.import_role:
        name: bulwark.k8s.baseline
        tasks_from: wave

- name: Report on the fleet
  hosts: "{{ bulwark_hosts | default('all') }}"
  gather_facts: false
  strategy: linear
  vars:
    bulwark_mode: apply
  roles:
    - role: bulwark.k8s.report
