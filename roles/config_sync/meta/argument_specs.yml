---
argument_specs:
  main:
    short_description: Run Config Sync reconcilers with only the credentials that they need
    description:
      - Runs each template through P(bulwark.k8s.filter_reconciler#filter) and takes the results through the gate.
      - It is for Deployments that you run yourself, not for those that Config Sync's manager creates.
      - The policies and the C(bulwark_*) settings are those of the C(policy) role.
    options: &options
      config_sync_reconcilers:
        description: The reconciler Deployments.
        type: list
        elements: dict
        default: []
        options:
          template:
            description: A file that holds one Deployment, relative to C(bulwark_root).
            type: str
            required: true
          name:
            description: The Deployment's name, in place of the template's.
            type: str
          auth:
            description: How the sync authenticates.
            type: str
            required: true
            choices: [none, gcenode, gcpserviceaccount, k8sserviceaccount, ssh, cookiefile, token, githubapp]
          source_type:
            description: Where the sync reads from.
            type: str
            required: true
            choices: [git, oci, helm]
          secret_name:
            description: The Secret with the credentials, if the auth needs one.
            type: str
          ca_cert_secret_name:
            description: The Secret with the source's CA certificate.
            type: str
          membership:
            description: The cluster's fleet Membership object, for workload identity.
            type: dict
  render:
    short_description: Only render the reconcilers, into the list config_sync_rendered
    options: *options
