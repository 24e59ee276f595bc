---
argument_specs:
  main:
    short_description: Check your manifests against policy, and apply them only if all pass
    description:
      - Holds the policies and the C(bulwark_*) settings, which every role of the collection uses.
      - Leaves the module's result in C(policy_result).
    options: &options
      policy_paths:
        description: Files, folders or globs that hold ClusterValidatePolicy objects.
        type: list
        elements: str
        default: []
      policy_definitions:
        description: ClusterValidatePolicy objects.
        type: list
        elements: dict
        default: []
      policy_manifest_paths:
        description: Files, folders or globs that hold your own objects. They are checked, and applied.
        type: list
        elements: str
        default: []
      policy_manifests:
        description: Your own objects. They are checked, and applied.
        type: list
        elements: dict
        default: []
      policy_gate:
        description: Set it to V(false) to apply without asking any policy. A plan always asks.
        type: bool
        default: true
      bulwark_mode:
        description: Whether to only render and check, with no cluster, or to apply.
        type: str
        choices: [plan, apply]
        default: apply
      bulwark_root:
        description:
          - The folder against which relative paths are resolved.
          - It defaults to the inventory's folder, or the working folder if the inventory is a list of names.
        type: str
      bulwark_output_dir:
        description: Where each cluster gets a folder for its results and rendered objects.
        type: str
        default: output
      bulwark_kubeconfig:
        description: A kubeconfig's path or content, in place of the one that the environment names.
        type: raw
      bulwark_context:
        description: The cluster's kubeconfig context. It defaults to the host's name. V("") means the current context.
        type: str
      bulwark_namespace:
        description: The namespace of a namespaced object that names none.
        type: str
        default: default
      bulwark_force_conflicts:
        description: Whether to take over fields that another field manager owns.
        type: bool
        default: false
  gate:
    short_description: Take a batch of objects through the gate, as the other roles do
    options:
      <<: *options
      policy_batch_name:
        description: The name of the batch's output files.
        type: str
        required: true
      policy_batch_rendered:
        description: The objects that other roles rendered.
        type: list
        elements: dict
        required: true
      policy_batch_manifests:
        description: Whether O(policy_manifests) and O(policy_manifest_paths) join the batch.
        type: bool
        required: true
