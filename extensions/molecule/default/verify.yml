---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get spod,rootsyncs,deployments --all-namespaces --output=json
      register: shown
      changed_when: false

    - name: Compare
      vars:
        live: "{{ shown.stdout | from_json }}"
      ansible.builtin.assert:
        that:
          - live['items'] | map(attribute='metadata.name') | sort == ['platform', 'spod', 'web']
