---
argument_specs:
  main:
    short_description: Configure the Security Profiles Operator
    description:
      - Takes the SecurityProfilesOperatorDaemon and profiles through the gate. The operator must be installed.
      - The policies and the C(bulwark_*) settings are those of the C(policy) role.
    options: &options
      spod_spec:
        description: The spec, as M(bulwark.k8s.spod_config) takes it. If it is unset or null, no SPOD is rendered.
        type: raw
      spod_operator_version:
        description: The operator's version in quotes, such as V("0.10.1"). A plan needs it. On a cluster it is found.
        type: str
      spod_namespace:
        description: The operator's namespace. On a cluster it is found, and a plan takes upstream's.
        type: str
      spod_profiles:
        description: SeccompProfiles and SelinuxProfiles, written for any operator version.
        type: list
        elements: dict
        default: []
      spod_profile_paths:
        description: Files, folders or globs that hold more O(spod_profiles).
        type: list
        elements: str
        default: []
      spod_keep_operator_tolerations:
        description: Whether given tolerations are added to the operator's own three, instead of replacing them.
        type: bool
        default: true
      spod_accept_profile_loss:
        description: Whether to go on although the operator would delete profiles, or could not install them.
        type: bool
        default: false
      spod_wait:
        description: Whether to wait until a change has reached every node.
        type: bool
        default: false
      spod_wait_timeout:
        description: How many seconds that may take.
        type: float
        default: 300
      spod_restore:
        description: Whether to wait, and put the previous spec back if the rollout fails.
        type: bool
        default: false
  render:
    short_description: Only render the objects, into the list spod_rendered
    description: It is kept for playbooks that were written for 0.1.0, and writes to no cluster.
    options: *options
