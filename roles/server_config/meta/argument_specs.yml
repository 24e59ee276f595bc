---
argument_specs:
  main:
    short_description: Write the config of an API server or a controller
    description:
      - Validates and renders one config, and writes it to machines, to a ConfigMap, or to both.
      - After a change on a machine it notifies the topic C(server config changed), with the machines in
        C(server_config_changed_hosts). It restarts nothing itself.
      - The policies and the C(bulwark_*) settings are those of the C(policy) role.
    options: &options
      server_config_kind:
        description: Whether the config is a GenericAPIServerConfig or a GenericControllerConfig.
        type: str
        choices: [apiserver, controller]
        default: apiserver
      server_config_spec:
        description: The config, as M(bulwark.k8s.server_config) takes it.
        type: raw
      server_config_path:
        description: A file to read in place of O(server_config_spec).
        type: str
      server_config_hosts:
        description: The machines to write to. Each is reached with its own connection variables.
        type: list
        elements: str
        default: []
      server_config_config_map:
        description: The C(name), C(namespace) and optional C(key) of a ConfigMap to take through the gate.
        type: dict
      server_config_directory:
        description: The folder in which the server finds the files.
        type: str
        default: /etc/kubernetes/server-config
      server_config_extra_files:
        description: More files for the machines, each with a C(name) and its C(content). All count as secret.
        type: list
        elements: dict
        default: []
      server_config_check_files:
        description: Whether to check the certificates and other files that the config names, on each machine.
        type: bool
        default: false
      server_config_min_valid_days:
        description: A certificate with fewer days left is a warning.
        type: int
        default: 30
      server_config_tls_profile:
        description: V(Old), V(Intermediate), V(Modern), or a whole C(tlsSecurityProfile).
        type: raw
      server_config_cis:
        description: What a CIS check gives that is not met.
        type: str
        choices: [warn, fail, ignore]
        default: warn
      server_config_name:
        description: The server's name, for findings and waivers. A controller's Lease defaults to C(NAME-lock).
        type: str
      server_config_lease_namespace:
        description: The default namespace of a controller's Lease.
        type: str
      server_config_single_node:
        description: Whether a leader election defaults to the durations of a single-node control plane.
        type: bool
        default: false
  render:
    short_description: Only render the files, and the ConfigMap into the list server_config_rendered
    description: It is kept for playbooks that were written for 0.1.0, and writes to no cluster.
    options: *options
