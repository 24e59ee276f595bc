---
argument_specs:
  main:
    short_description: Configure the Security Profiles Operator
    description:
      - Renders the SecurityProfilesOperatorDaemon and takes it through the gate. The operator must be installed.
      - The policies and the C(bulwark_*) settings are those of the C(policy) role.
    options: &options
      spod_spec:
        description: The spec, as M(bulwark.k8s.spod_config) takes it. If it is unset or null, no SPOD is rendered.
        type: raw
      spod_operator_version:
        description: The operator's version in quotes, such as V("0.10.1"). It is required with O(spod_spec).
        type: str
      spod_namespace:
        description: The operator's namespace.
        type: str
        default: security-profiles-operator
  render:
    short_description: Only render the SPOD, into the list spod_rendered
    options: *options
