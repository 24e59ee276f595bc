---
# Needs the awx.awx collection, and CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN in the environment.
- name: Create the fleet's templates in AWX
  hosts: localhost
  gather_facts: false
  vars:
    organization: Default
    project: Fleet baseline
    inventory: Fleet
    source_path: inventory.yml
    execution_environment: bulwark.k8s
    surveys: "{{ lookup('ansible.builtin.file', 'surveys.yml') | from_yaml }}"
    workflows: "{{ lookup('ansible.builtin.file', 'workflows.yml') | from_yaml }}"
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

    - name: Store the kubeconfig
      when: fleet_kubeconfig is defined
      vars:
        kubeconfig: "{{ lookup('ansible.builtin.file', fleet_kubeconfig | expanduser | realpath) }}"
      awx.awx.credential:
        name: Fleet
        organization: "{{ organization }}"
        credential_type: "{{ kubeconfig_type.name }}"
        inputs:
          kubeconfig: "{{ kubeconfig }}"
        # AWX never gives a secret back, so only the description can tell whether the kubeconfig has changed.
        description: Kubeconfig {{ (kubeconfig | hash('sha256'))[:12] }}
        update_secrets: false
      no_log: true

    - name: Create the inventory
      awx.awx.inventory:
        name: "{{ inventory }}"
        organization: "{{ organization }}"

    - name: Fill it from Git before every job
      awx.awx.inventory_source:
        name: "{{ project }}"
        inventory: "{{ inventory }}"
        organization: "{{ organization }}"
        source: scm
        source_project: "{{ project }}"
        source_path: "{{ source_path }}"
        # For the inventory plugin bulwark.k8s.kubeconfig.
        credential: Fleet
        execution_environment: "{{ execution_environment }}"
        update_on_launch: true
        overwrite: true
        overwrite_vars: true

    - name: Find the job templates that have credentials
      ansible.builtin.set_fact:
        with_credentials: >-
          {{ query('awx.awx.controller_api', 'job_templates', query_params={'organization__name': organization}, return_all=true)
             | selectattr('summary_fields.credentials') | map(attribute='name') | list }}

    - name: Create the job templates
      awx.awx.job_template:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        project: "{{ project }}"
        inventory: "{{ inventory }}"
        execution_environment: "{{ execution_environment }}"
        playbook: "{{ item.playbook }}"
        job_type: "{{ item.job_type | default('run') }}"
        job_slice_count: "{{ item.job_slice_count | default(1) }}"
        forks: 20
        # Any list would detach those that you have added.
        credentials: "{{ ['Fleet'] if item.connects | default(false) and item.name not in with_credentials else omit }}"
        extra_vars: "{{ item.extra_vars | default(omit) }}"
        ask_limit_on_launch: "{{ item.asks_for_limit | default(false) }}"
        survey_enabled: "{{ item.survey is defined }}"
        survey_spec: "{{ surveys[item.survey] if item.survey is defined else omit }}"
      loop: "{{ lookup('ansible.builtin.file', 'job_templates.yml') | from_yaml }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Create the workflows
      awx.awx.workflow_job_template:
        name: "{{ item.name }}"
        organization: "{{ organization }}"
        ask_limit_on_launch: "{{ item.asks_for_limit | default(false) }}"
        survey_enabled: true
        survey_spec: "{{ surveys[item.survey] }}"
      loop: "{{ workflows }}"
      loop_control:
        label: "{{ item.name }}"

    # Each is changed in place, since replacing an approval fails the rollout that waits for it.
    - name: Create their nodes, each before the one that leads to it
      awx.awx.workflow_job_template_node:
        workflow_job_template: "{{ item.0.name }}"
        organization: "{{ organization }}"
        lookup_organization: "{{ organization }}"
        identifier: "{{ item.1.identifier }}"
        unified_job_template: "{{ item.1.template | default(omit) }}"
        approval_node: "{{ item.1.approval | default(omit) }}"
        always_nodes: "{{ item.1.always | default(omit) }}"
        success_nodes: "{{ item.1.success | default(omit) }}"
      loop: "{{ workflows | subelements('nodes') | reverse | list }}"
      loop_control:
        label: "{{ item.0.name }}: {{ item.1.identifier }}"
