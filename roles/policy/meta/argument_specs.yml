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
      policy_packs:
        description: Packs of policies that ship with the collection, such as V(pod-security-restricted).
        type: list
        elements: str
        default: []
      policy_pack_registries:
        description: The registries from which the pack V(workload-hygiene) allows images.
        type: list
        elements: str
        default: []
      policy_pack_version:
        description: The version of the Pod Security Standards that the packs follow, from V("1.30") to V("1.37").
        type: str
        default: "1.34"
      policy_allow_unmatched:
        description: Whether a check or a plan passes although no policy selects any of its objects.
        type: bool
        default: false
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
      policy_charts:
        description:
          - Helm charts to render. Their objects are checked, and applied.
          - Each has a C(chart), and may have C(version), C(repo), C(release), C(namespace), C(values), C(values_files) and C(plain_http).
        type: list
        elements: dict
        default: []
      policy_manifest_exclude:
        description: Patterns for the files and folders to leave out of O(policy_manifest_paths).
        type: list
        elements: str
        default: []
      policy_render_timeout:
        description: How many seconds Kustomize or Helm may take for one kustomization or chart, in place of the modules' default.
        type: float
      policy_gate:
        description: Set it to V(false) to apply without asking any policy. A plan always asks.
        type: bool
        default: true
      policy_references:
        description: Objects that a plan's C(k8s) and C(owner) references may find. The other modes ask the cluster.
        type: list
        elements: dict
        default: []
      policy_reference_paths:
        description: Files, folders or globs that hold more O(policy_references).
        type: list
        elements: str
        default: []
      policy_http_allow:
        description: The origins that policies may send requests to, such as V(https://cmdb.example.com).
        type: list
        elements: str
        default: []
      policy_http_timeout:
        description: How many seconds a policy's HTTP request may take, in place of the modules' default.
        type: float
      policy_cue_timeout:
        description: How many seconds a C(cue) rule may take for one object, in place of the modules' default.
        type: float
      policy_test_paths:
        description: Files, folders or globs that hold PolicyTest suites, for the C(test) entry point.
        type: list
        elements: str
        default: [tests]
      policy_user_info:
        description: What CEL sees as C(request.userInfo) without a cluster, with C(username), C(groups), C(uid) and C(extra).
        type: dict
        default: {}
        version_added: 0.2.0
      policy_audit_namespaces:
        description: The namespaces to audit. With none, the whole cluster is.
        type: list
        elements: str
        default: []
      policy_audit_installed:
        description: Whether an audit also runs the policies that are installed in the cluster.
        type: bool
        default: false
      policy_audit_admission_policies:
        description: Whether an audit also runs the cluster's own ValidatingAdmissionPolicies.
        type: bool
        default: false
        version_added: 0.2.0
      policy_audit_baseline:
        description: Whether an audit also reports the baseline's objects that are missing or differ.
        type: bool
        default: true
      policy_enforce_target:
        description: What is to enforce the policies in the cluster. Unset, they are not installed.
        type: str
        choices: [vap, kinitiras]
      policy_enforce_action:
        description: What the cluster does with a rejected request. The default is V(Warn), and V(Deny) for kinitiras.
        type: str
        choices: [Audit, Warn, Deny]
      policy_enforce_exempt_namespaces:
        description: Namespaces in which nothing is enforced. V(*) stands for any text.
        type: list
        elements: str
        default: [kube-node-lease, kube-public, kube-system, kinitiras-system, openshift, openshift-*]
      policy_enforce_accept_unsupported:
        description: Whether to leave out the rules that the target cannot express, instead of failing.
        type: bool
        default: false
      policy_enforce_accept_violations:
        description: Whether to start denying although live objects would be rejected.
        type: bool
        default: false
      policy_enforce_prune:
        description: Whether to delete the policies that the role installed and the inventory no longer has.
        type: bool
        default: false
      policy_enforce_set:
        description: Names this inventory's policies, so that inventories that share a cluster do not prune each other's.
        type: str
        default: default
      bulwark_waivers:
        description: Findings to accept, in any role.
        type: list
        elements: dict
      bulwark_waiver_paths:
        description: Files, folders or globs that hold more O(bulwark_waivers).
        type: list
        elements: str
      bulwark_mode:
        description: Whether to render and check with no cluster, to apply, or to check what is live.
        type: str
        choices: [plan, apply, audit]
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
      bulwark_run_id:
        description: Tells this run's results from earlier ones. It defaults to AWX's workflow or job id, or a random one.
        type: raw
      bulwark_kubeconfig:
        description: A kubeconfig's path or content, in place of the one that the environment names.
        type: raw
      bulwark_context:
        description: The cluster's kubeconfig context. It defaults to the host's name. V("") means the current context.
        type: str
      bulwark_cluster_uid:
        description: The UID of the cluster's C(kube-system) Namespace. Another cluster is refused before anything is read or written.
        type: str
      bulwark_connection:
        description: Any other connection options of the modules, such as C(proxy), C(impersonate_user) or C(connect_timeout).
        type: dict
      bulwark_namespace:
        description: The namespace of a namespaced object that names none.
        type: str
        default: default
      bulwark_kubernetes_version:
        description:
          - The Kubernetes version, such as V("1.34"), against whose schemas manifests are checked offline.
          - If it is set, a manifest that does not fit fails. Otherwise it gets a warning.
        type: str
      bulwark_on_failure:
        description: Whether a write or a wait that fails leaves the earlier writes in place, or has them undone.
        type: str
        choices: [stop, rollback]
        default: stop
      bulwark_force_conflicts:
        description: Whether to take over fields that another field manager owns.
        type: bool
        default: false
      bulwark_adopt:
        description: Whether to take over what client-side C(kubectl apply) wrote, and remove what is no longer given.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_exclusive:
        description: Whether fields that someone added by hand fail an audit, and an apply removes them.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_ignore_fields:
        description: Live fields to leave to whoever has them, each as C(kind), C(namespace), C(name) and C(paths).
        type: list
        elements: dict
        default: []
        version_added: 0.2.0
      bulwark_recreate:
        description: Whether to delete and create an object whose immutable field has changed, unless it holds data.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_create_namespaces:
        description: Whether to create the Namespaces that objects need and nothing else provides.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_apply_set:
        description: The name under which the cluster records what was applied, so that orphans can be found.
        type: str
        version_added: 0.2.0
      bulwark_apply_set_namespace:
        description: The namespace of the apply set's record and Lease.
        type: str
        default: kube-system
        version_added: 0.2.0
      bulwark_lease_timeout:
        description: How many seconds to wait for another run of the apply set to end.
        type: float
        default: 120
        version_added: 0.2.0
      bulwark_prune:
        description: Whether to delete the objects of the apply set that have left the source.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_prune_kinds:
        description: The kinds that hold data, such as V(Namespace), which may be pruned all the same.
        type: list
        elements: str
        default: []
        version_added: 0.2.0
      bulwark_allow_empty:
        description: Whether to prune although the source, or one of its files, overlays or charts, gives no objects.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_wait:
        description: Whether an apply waits until its objects are ready, and fails if they do not get there.
        type: bool
        default: false
        version_added: 0.2.0
      bulwark_wait_timeout:
        description: How many seconds the waits for the batch's objects may take together.
        type: float
        default: 300
        version_added: 0.2.0
  test:
    short_description: Run the tests of your policies, with no cluster
    description: Runs the suites in O(policy_test_paths), and fails if a case does not get the verdict that it expects.
    options: *options
  gate:
    short_description: Run several roles as one batch
    description: Takes the objects of the named roles through the gate together, so that one refusal stops all writes.
    options:
      <<: *options
      policy_batch_name:
        description: The name of the batch's output files.
        type: str
        required: true
      policy_batch_roles:
        description: The roles that add to the batch, or V(all) for each whose variables are set.
        type: list
        elements: str
        required: true
      policy_batch_manifests:
        description: Whether O(policy_manifests) and O(policy_manifest_paths) join the batch.
        type: bool
        required: true
