---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get configmap/apiserver --output=json
      register: shown
      changed_when: false

    - name: Compare with the machine's files
      vars:
        data: "{{ (shown.stdout | from_json).data }}"
        flags: "{{ lookup('ansible.builtin.file', bulwark_output_dir ~ '/machine/kube-apiserver.flags', rstrip=false) }}"
      ansible.builtin.assert:
        that:
          - data['kube-apiserver.flags'] == flags
          - "'--tls-min-version=VersionTLS13' in flags.splitlines()"
          - (data['config.yaml'] | from_yaml).servingInfo.bindAddress == '0.0.0.0:6443'
