---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.config_sync
      config_sync_reconcilers:
        - name: charts
          template: templates/reconciler.yaml
          source_type: helm
          auth: token
          secret_name: chart-token
          ca_cert_secret_name: company-ca
