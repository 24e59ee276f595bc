---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get ingresses.config.openshift.io/cluster route/console --output=json
      register: shown
      changed_when: false

    - name: Compare
      vars:
        live: "{{ (shown.stdout | from_json)['items'] }}"
      ansible.builtin.assert:
        that:
          - live[0].spec.domain == 'apps.example.com'
          - live[0].spec.requiredHSTSPolicies[0].maxAge.smallestMaxAge == 86400
          - live[1].metadata.annotations['haproxy.router.openshift.io/hsts_header'] == 'max-age=31536000'
