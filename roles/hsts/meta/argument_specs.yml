---
argument_specs:
  main:
    short_description: Require HSTS of OpenShift's Routes
    description:
      - Shows which Routes would not comply, and then sets C(requiredHSTSPolicies) on the Ingress C(cluster) through the gate.
      - The policies of the gate and the C(bulwark_*) settings are those of the C(policy) role.
    options: &options
      hsts_policies:
        description: RequiredHSTSPolicy entries, in order. They replace the cluster's, and an empty list removes those.
        type: list
        elements: dict
        required: true
      hsts_repair:
        description: Whether to also change the annotations of the Routes that do not comply.
        type: bool
        default: false
      hsts_namespaces:
        description: Look at and repair only the Routes in these namespaces.
        type: list
        elements: str
        default: []
      hsts_domain:
        description: The domain of generated hosts, for a plan. The other modes ask the cluster.
        type: str
  render:
    short_description: Only render the objects, into the list hsts_rendered
    description: It is kept for playbooks that were written for 0.1.0, and writes to no cluster.
    options: *options
