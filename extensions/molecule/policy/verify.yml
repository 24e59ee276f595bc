---
- name: Verify
  hosts: all
  gather_facts: false
  tasks:
    - name: Ask kubectl
      ansible.builtin.command: kubectl get deployment/web --namespace=shop --output=json
      register: shown
      changed_when: false

    - name: Compare
      vars:
        live: "{{ shown.stdout | from_json }}"
      ansible.builtin.assert:
        that:
          - live.spec.replicas == 2
          - live.spec.template.spec.containers[0].resources.limits.cpu == '500m'

    - name: Offer a bad workload
      block:
        - name: Run the role
          ansible.builtin.include_role:
            name: bulwark.k8s.policy
          vars:
            policy_manifest_paths: [refused]
      rescue:
        - name: Note the refusal
          ansible.builtin.set_fact:
            refused_rules: "{{ policy_result.findings | selectattr('result', '==', 'fail') | map(attribute='rule') | list }}"

    - name: Offer it to the API server itself
      ansible.builtin.command: kubectl create --filename {{ bulwark_root | quote }}/refused
      register: created
      changed_when: false
      failed_when: "'hostNetwork is not allowed' not in created.stderr"

    - name: Look for the bad workload
      ansible.builtin.command: kubectl get daemonsets --namespace=shop --output=name
      register: daemonsets
      changed_when: false

    - name: It was refused and not written
      ansible.builtin.assert:
        that:
          - refused_rules == ['host-network', 'non-root']
          - daemonsets.stdout == ''
