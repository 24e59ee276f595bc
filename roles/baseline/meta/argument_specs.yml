---
argument_specs:
  main:
    short_description: Hold a cluster to the whole baseline
    description:
      - Renders the objects of the C(spod), C(config_sync), C(hsts) and C(server_config) roles, adds the C(policy) role's
        manifests, and takes them through the gate as one batch. If any object is refused, none is written.
      - It takes the variables of those roles, and each role checks its own. A role with none set adds nothing.
    options:
      bulwark_mode:
        description: Whether to render and check with no cluster, to apply, or to check what is live.
        type: str
        choices: [plan, apply, audit]
        default: apply
