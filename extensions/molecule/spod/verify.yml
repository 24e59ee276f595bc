---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get spod/spod --namespace=security-profiles-operator --output=json
      register: shown
      changed_when: false

    - name: Compare
      vars:
        live: "{{ shown.stdout | from_json }}"
      ansible.builtin.assert:
        that:
          - live.spec.enableSelinux is false
          - live.spec.verbosity == 1
          - "live.spec.tolerations == [{'operator': 'Exists'}]"
          - "'enableAppArmor' not in live.spec"
