---
# Needs the awx.awx collection, and CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN in the environment.
- name: Create the fleet's templates in AWX
  hosts: localhost
  gather_facts: false
  vars:
    organization: Default
    project: Fleet baseline
    inventory: Fleet
    execution_environment: bulwark.k8s
    surveys: "{{ lookup('ansible.builtin.file', 'surveys.yml') | from_yaml }}"
  tasks:
    - name: Read the credential type
      ansible.builtin.include_vars:
        file: credential_type.yml
        name: kubeconfig_type

    - name: Create the credential type
      awx.awx.credential_type:
        name: "{{ kubeconfig_type.name }}"
        description: "{{ kubeconfig_type.description }}"
        kind: "{{ kubeconfig_type.kind }}"
        inputs: "{{ kubeconfig_type.inputs }}"
        injectors: "{{ kubeconfig_type.injectors }}"

    - name: Create the credential
      awx.awx.credential:
        name: Fleet
        organization: "{{ organization }}"
        credential_type: "{{ kubeconfig_type.name }}"
        inputs:
          kubeconfig: "{{ lookup('ansible.builtin.file', fleet_kubeconfig) }}"
      no_log: true

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        project: "{{ project }}"
        inventory: "{{ inventory }}"
        execution_environment: "{{ execution_environment }}"
        playbook: "{{ item.playbook }}"
        job_slice_count: "{{ item.job_slice_count }}"
        forks: 20
        credentials: "{{ ['Fleet'] if item.connects | default(false) else [] }}"
        extra_vars: "{{ item.extra_vars | default({}) }}"
        ask_limit_on_launch: "{{ item.asks_for_limit | default(false) }}"
        survey_enabled: "{{ item.survey is defined }}"
        survey_spec: "{{ surveys[item.survey] if item.survey is defined else omit }}"
      loop: "{{ lookup('ansible.builtin.file', 'job_templates.yml') | from_yaml }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Create the workflow
      awx.awx.workflow_job_template:
        name: Fleet rollout
        organization: "{{ organization }}"
        ask_limit_on_launch: false
        survey_enabled: true
        survey_spec: "{{ surveys.apply | combine({'spec': surveys.audit.spec + surveys.apply.spec}) }}"
        workflow_nodes: "{{ lookup('ansible.builtin.file', 'workflow_nodes.yml') | from_yaml }}"
        destroy_current_nodes: true
