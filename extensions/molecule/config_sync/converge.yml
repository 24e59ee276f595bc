---
- name: Converge
  hosts: all
  gather_facts: false
  roles:
    - role: bulwark.k8s.config_sync
      config_sync_syncs:
        - apiVersion: configsync.gke.io/v1beta1
          kind: RepoSync
          metadata: {name: repo-sync, namespace: default}
          spec:
            sourceType: helm
            helm:
              repo: https://charts.example.com
              chart: shop
              auth: token
              secretRef: {name: chart-token}
              caCertSecretRef: {name: company-ca}
      config_sync_secrets:
        - {name: chart-token, data: {username: shop, password: not a real one}}
        - {name: company-ca, data: {cert: not a real one}}
      config_sync_templates:
        repo-sync: templates/reconciler.yaml
