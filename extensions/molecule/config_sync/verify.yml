---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get deployment/ns-reconciler-default --namespace=config-management-system --output=json
      register: shown
      changed_when: false

    - name: Compare
      vars:
        live: "{{ shown.stdout | from_json }}"
      ansible.builtin.assert:
        that:
          - live.spec.template.spec.volumes | map(attribute='name') | list == ['repo', 'helm-creds', 'ca-cert']
          - live.spec.template.spec.volumes[1].secret.secretName == 'ns-reconciler-default-chart-token'
          - live.spec.template.spec.containers | map(attribute='name') | list == ['reconciler', 'helm-sync']
          - live.spec.template.spec.containers[1].volumeMounts | map(attribute='name') | list == ['ca-cert', 'helm-creds', 'repo']

    - name: The reconciler has what its sync calls for
      bulwark.k8s.config_sync_info:
