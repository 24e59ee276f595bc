---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get spod/spod --namespace=security-profiles-operator --output=json
      register: shown
      changed_when: false

    - name: Ask for the profile
      ansible.builtin.command: kubectl get seccompprofile/reader --output=jsonpath={.spec.disabled}
      register: profile
      changed_when: false
      failed_when: profile.stdout != 'true'

    - name: Compare
      vars:
        live: "{{ shown.stdout | from_json }}"
      ansible.builtin.assert:
        that:
          - live.spec.enableSelinux is false
          - live.spec.verbosity == 1
          - "live.spec.tolerations[3:] == [{'operator': 'Exists'}]"
          - "'enableAppArmor' not in live.spec"
