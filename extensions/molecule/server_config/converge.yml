---
- name: Converge
  hosts: all
  gather_facts: false
  vars:
    policy_definitions:
      - apiVersion: policy.kcloudlabs.io/v1alpha1
        kind: ClusterValidatePolicy
        metadata: {name: has-data}
        spec:
          validateRules:
            - template:
                type: condition
                condition: {cond: NotExist, dataRef: {from: current, path: /data}, message: it is empty}
  roles:
    - role: bulwark.k8s.server_config
      server_config_hosts: [localhost]
      server_config_directory: "{{ bulwark_output_dir }}/machine"
      server_config_config_map: {name: apiserver, namespace: default}
      server_config_tls_profile: Modern
      server_config_spec:
        servingInfo: {bindAddress: "0.0.0.0:6443"}
