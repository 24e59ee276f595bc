---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: >-
        Plan, apply in waves and audit a SPOD, Config Sync, HSTS policies, server configs and your own manifests
        across a fleet, under ClusterValidatePolicy rules that you can test, waive and have the cluster enforce,
        with one report from a shell or AWX.
    release_date: "2026-12-25"
  0.2.0:
    changes:
      release_summary: >-
        Check and fix pull requests, run CEL policies, read Kustomize, Helm and Vault, and take over clusters that are in
        use. Playbooks and stored files of 0.1.0 keep working. Some runs that wrongly passed now fail, and each is listed
        under the fixes with the words "now fails". Run pip install -r requirements.txt again.
      major_changes:
        - The playbook check checks manifests with no inventory and no cluster, and the playbook fix and the module policy_fix mend them in place.
        - >-
          ValidatingAdmissionPolicies with their bindings, and Kyverno's ValidatingPolicies, work wherever policies are
          given. A rule of a ClusterValidatePolicy may be written in CEL.
        - Policies are checked against the schemas of the kinds that they select, and manifests against those of kubernetes_version.
        - Manifests may come from Kustomize overlays, Helm charts and Ansible Vault.
        - >-
          An apply can adopt objects that kubectl applied, record its objects in an apply set, prune what has left the
          source, wait for readiness and remove fields that were added by hand. The options are adopt, apply_set, prune,
          wait, exclusive, ignore_fields, recreate and create_namespaces, and all are off by default.
        - One action does a cluster's whole run, so large fleets are much quicker. The terminal gives each finding once, and the verdict last.
      minor_changes:
        - A finding gives its field's line and column, its container and the offending value. A rule's message takes placeholders.
        - Waivers take container, which generate_waivers now writes. A waiver that names a container by its index still works, and warns.
        - The HTML report keeps its filters in the address, filters by namespace and kind, groups findings across clusters, and prints whole.
        - New role variables include policy_packs, policy_pack_version, policy_charts, policy_manifest_exclude and policy_allow_unmatched.
        - Selectors take namespaceSelector and optional. Rules about pods work on custom kinds that hold a pod template.
        - The pack cluster-hygiene is new, and the Pod Security packs take a version.
        - policy_audit_admission_policies has an audit run the cluster's own ValidatingAdmissionPolicies.
        - An audit warns of fields that someone added, names the field manager behind each drift, and can check the baseline without any policy.
        - Webhooks are written after the workloads that serve them. The annotation config.kubernetes.io/depends-on and Helm's hooks order the rest.
        - The SPOD modules return how the DaemonSet differs from the spec, and know operator 0.8.0 from 0.8.1.
        - sync_workload adds the pod label configsync.gke.io/reconciler, so a reconciler that you run yourself restarts once.
        - Compiled policies have a new text, so the next apply updates them once.
        - gated_apply warns when an object without a namespace goes to default although the context names another.
        - The manual has guides, a page of concepts and a reference, to which its earlier pages have moved.
        - A diff shows a new CRD as one line unless -v is given.
        - The result files of the roles name cluster_run as their module, where they named conclude.
      security_fixes:
        - A credential that is put where a path or a name belongs, such as a kubeconfig in base64, is no longer quoted in messages, results or reports.
        - A malformed key of a Secret and the text of an undefined variable in an inline value are no longer quoted.
        - A kubeconfig's token is no longer sent to an http:// server. The option api_key still is.
      bugfixes:
        - >-
          A playbook that would check nothing now fails. The causes are an inventory without hosts, a name in bulwark_hosts
          or --limit that matches nothing, a limit that leaves no cluster, and tags that skip the work. If a playbook of yours
          imports ours and is run with --tags, give the import a tag. The playbook test runs whatever the limit is.
        - An unknown variable that is a near miss of one of ours, such as policy_manifests_paths, now fails.
        - >-
          A policy with a certain mistake now fails: a selector that can match nothing, a path that the kind cannot have, a
          comparison that can never hold, a quantity that is ordered as a string, a CUE verdict without valid, or a repeated key.
          A repeated key in a waiver or a test fails too.
        - An overlay is built, where its files were read one by one, so a violation that a patch brings in now fails. So does a write of several overlays.
        - A chart's folder among the paths, a SOPS file, an unknown YAML tag, vaulted text without a secret, and a FIFO now fail.
        - An object with a stray items field is no longer passed over, and Helm's hooks for tests, deletion and rollback are never written.
        - NotExist on a null field, and a container rule without a selector on a custom workload, now fail where they should.
        - A null that the server drops counts as absent, and two quantity fields compare as quantities.
        - A deletion behind a proxy that answers 404 now fails. After a 408 or a proxy's page, a write counts as unknown.
        - An audit with policy_enforce_target now fails if the installed policies are missing or changed.
        - A depends-on annotation that is malformed, cyclic or unmet now fails, and so does a failed Helm hook that something waits for.
        - A sync whose resource request is above its limit, or that has an impossible roleRefs entry, now fails.
        - A wait or an audit now fails while the SPOD's DaemonSet differs from the spec, and so does a spec that the DaemonSet would refuse.
        - A value that an operator has only respelled is neither a conflict nor drift, and a sync's sourceType can change.
        - The strategy of a Deployment can change, aggregated ClusterRoles are left to their controller, and files may come in any order.
        - >-
          The result file names the objects before the first write. After a signal, a timeout or a crash it says what was
          written, and on_failure is honoured. The writes stop when ansible-playbook is killed.
        - An audit that loses its connection keeps its findings, and any host name gets a folder of its own.
        - New and Fixed in a report are right after a limited, sliced, repeated or failed run, and are null where they cannot be known.
        - The report shows no pass for a policy that a cluster never ran, and calls a waiver unused only if no cluster needs it.
        - >-
          Proxies are chosen as kubectl chooses them. HTTPS_PROXY is no longer used for a loopback server, upper-case variables
          win, the system settings of macOS are not read, and a SOCKS proxy resolves the server's name.
        - A kubeconfig's token is used if its tokenFile is missing, warnings are read as UTF-8, and retries have jitter.
        - >-
          A path with a quoted step or a dot, such as /metadata/labels/"a.b", now matches as in kinitiras, so a violation now
          fails. A dot that no schema explains is an error. In CUE, oldObject is absent on CREATE.
        - >-
          Policies compiled for kinitiras declare object and oldObject, reject quantities from 1P upwards, and cost its
          webhook much less. A valueRef with authUrl, and a percentage that it would round, are unsupported where it would get them wrong.
        - A compiled rule on replicas now also denies kubectl scale and autoscalers.
        - A missing Namespace is one finding, with the rule missing-namespace, and a changed immutable field has the rule immutable.
    release_date: "2026-12-26"
  0.3.0:
    changes:
      release_summary: >-
        A module and a playbook now give the same result for the same input. What was kept only for playbooks of 0.1.0 is
        removed. Stored files of every earlier release still open.
      breaking_changes:
        - >-
          The playbooks refuse a cluster if a file of the baseline has changed since an earlier cluster of the run read it.
          Update your checkout before the run, or call the roles from a play of your own, where this is the warning file-changed.
        - >-
          An audit gives a violation once, on the workload, and no longer on its ReplicaSets, Jobs and Pods, so counts fall and
          a report shows those findings as fixed. To follow Pods to their workloads, let the audit list the workloads' kinds,
          ReplicaSets, Jobs and ControllerRevisions.
        - >-
          Without a cluster, a CEL policy sees a new object as the API server does: without the status in its file, and with
          what the server adds, such as a Pod's AppArmor fields and default service account. A check that wrongly passed now
          fails. To test a policy on a status, use the operation UPDATE.
        - >-
          In an audit, request.userInfo is now a user with no name and no groups, and authorizer allows that user nothing, so
          an object that passed only because the auditor is exempt now fails. Correct or waive it.
        - >-
          An audit of the cluster's own policies now fails if one has the name of a given policy of another kind, unless this
          collection installed it from that policy. It used to be left out with a warning. Rename one of the two.
        - >-
          A .rego file in a folder of policy_paths was passed over, and is now run. So is a Suite of gator among the policy
          tests. To leave them out, name the other files with a glob such as policies/*.yaml.
        - >-
          Kyverno's ValidatingPolicy now covers pod controllers exactly as Kyverno does. One with a selector, a subresource or
          several resource rules covers none, so name the controllers in it if you want them checked. On a controller,
          object.metadata has no name or namespace; read request.name and request.namespace.
        - >-
          A kyverno-test.yaml among the policy tests was passed over, and is now run. A repeated key in a ClusterPolicy is an
          error, also among manifests. Correct these files, or leave them out of the paths.
        - >-
          An audit or a wait of the SPOD now fails if nodes lack their daemon, if someone has edited the DaemonSet, or if the
          webhooks differ from the SPOD. A change that would stop every daemon is refused. Follow the finding's remedy or waive
          it, and allow the identity to get the MutatingWebhookConfiguration spo-mutating-webhook-configuration.
        - >-
          A run now fails if a workload or a ProfileBinding names a security profile that is missing or not installed, or if
          a binding or a recording can have no effect. An apply waits for a profile before it writes the workloads that use
          it. Correct or waive these findings of the policy spod, and grant an auditor what docs/reference/spod-chain.md lists.
        - >-
          A variable that starts with bulwark_ and is not one of the collection's is now an error, unless one of the
          collection's variables refers to it. Rename your own. In place of bulwark_dry_run, which never had an effect, use
          --check.
        - >-
          If any host has a bad variable, the apply playbook now writes to no cluster, whatever bulwark_max_failures says.
          Correct the variable, or leave that host out with --limit.
        - >-
          A plan now fails on what an apply would refuse without asking the cluster, such as an object that is given twice.
          To check several overlays of the same objects at once, use the check playbook.
        - A plan or an audit now fails if bulwark_prune is set and bulwark_apply_set is not, as an apply does. Name the set.
        - >-
          A prune is refused if a whole path, chart, role or pack has gone, or seems to be read only in part. That includes
          the pruning of installed policies. Confirm it with allow_empty for one run, and take allow_empty out of your
          inventory. What had left the source before this release's first apply is pruned only with allow_empty.
        - >-
          Every deletion passes through the rules in docs/reference/deletion.md, so more objects stay. To prune a custom
          resource that has finalizers or owns a claim, name its kind in prune_kinds. With state absent, what is marked to be
          kept stays, and what is in use is refused. The rules list pods, workloads, claims and the sets' records, so grant
          the identity what that page says.
        - >-
          A second use of a role in one run has a set and a result file of its own, such as policy-2.apply.json. Read its
          path from policy_result.result_file.
        - A repeated apiVersion or kind in a manifest is now an error. Add the missing --- line.
        - >-
          An audit now fails on an added, leftover or dropped field outside metadata, and what Helm, Flux or Argo CD left is
          now a leftover. Remove the field as the finding says, or accept it with a waiver or ignore_fields.
        - >-
          What kubectl create, server-side kubectl apply or kubernetes.core wrote has the rule leftover, where it had added.
          An extra item in a list with keys has the rule added or unknown-manager and its own path, where it had drift. Change
          such waivers.
        - >-
          An item that a controller adds to a list without keys, such as a ServiceAccount's imagePullSecrets, is now drift, as
          it is a conflict in an apply. Name the list in ignore_fields.
        - >-
          If the kubeconfig's context names a namespace other than default, an apply or an audit refuses an object or a chart
          that names none. Set namespace, or bulwark_namespace, which no longer has a default. Set it to default to go on as before.
        - A manifest that drops spec.replicas keeps the live number. To scale to 1, give that number.
        - >-
          An apply now resets a serviceAccountName or a NetworkPolicy's policyTypes that only the server had kept from an earlier
          manifest, which may restart pods or change what traffic is allowed. Run it with --check --diff first. Dropping
          clusterIP None from a Service is refused; give it again, or set recreate.
        - >-
          A wait now needs an operator to write the status of a custom resource whose CRD has conditions. If yours never does,
          annotate the object with bulwark.k8s/wait "false".
        - With adopt, an object that a live Argo CD Application still manages is refused. Delete the Application without cascading first.
        - >-
          A chart is now rendered for its cluster with lookup and .Release.IsUpgrade, which needs Helm 3.17 or later. Upgrade
          Helm, and grant the identity what its charts look up. A generated value now keeps its live value; to rotate one, see
          docs/reference/helm.md. With no cluster, a chart now sees the kinds of kubernetes_version, so more may be checked.
        - >-
          Helm's and Argo CD's hooks now run only for their events, are always awaited, and are deleted as their policies ask.
          Sync waves are awaited too. Let the identity get, create, patch and delete Secrets in the namespace of a release with
          hooks, and delete its hooks. A hook is no longer audited or pruned; if an object is meant to last, remove its hook annotation.
        - With state absent, a chart now runs its delete hooks, and leaves its crds/ and its hooks. Delete those by name.
        - >-
          A check now follows the objects of Flux, Argo CD and Config Sync to what they deploy, and fails with the rule
          not-rendered where it cannot. It fetches a remote chart or Kustomize base only from the origins in
          policy_source_allow. Add the origins that the findings name, and waive the rest.
        - >-
          A check now sees more of a folder: files that their kustomization does not use, overlays that another includes, and
          endings such as .YAML. An apply reads those endings too. Fix what is found, or leave it out with policy_manifest_exclude.
        - >-
          A finding in a kustomization's output has the file and line of the object as its source, and the kustomization as
          source.via. A JUnit case's name ends in that file. Change scripts that match either.
        - >-
          In a check, a variable such as ${TAG} that has no value is an error for a rule that reads it. Give the value in
          policy_substitute.
        - >-
          The packs, and rules about pods that select workloads in general, check every pod template of custom kinds, with or
          without a CRD. Fix or waive the new findings. An audit lists those kinds, so grant it list on them.
        - >-
          Rules about pods that name custom kinds compile to a new text, so run an apply once. A
          rule on a kind whose templates all lie in lists or maps cannot be compiled; remove that selector, or set
          policy_enforce_accept_unsupported.
        - >-
          An -e value that Ansible would cut at a space or a line break is refused; write -e "name='a, b'". So is an -i file
          that is missing or cannot be read.
        - >-
          A waiver whose rule, container, path or resource's apiVersion is there but empty is an error, since it waived them
          all. Fill the field in, or delete it.
        - >-
          SARIF leaves primaryLocationLineHash to GitHub, so open alerts may be made anew once. Add the permission
          "actions: read" to your workflow.
        - >-
          If one of your policies has the name of a built-in check, such as baseline, a waiver for that name without a rule is
          an error, since it covered both. Give the rule, or rename the policy.
        - >-
          A waiver for one validation of Kyverno's ValidatingPolicy no longer hides an error in a later one. Correct the object,
          or waive the whole policy for it.
        - A near miss of a kind or a field now fails without kubernetes_version. Correct it, or waive the policy schema.
        - >-
          In AWX, a job refuses the collection's variables in the group all, where AWX keeps them after they have left Git.
          Move them to a named group, and delete them from the inventory's variables in AWX.
        - >-
          An artifact holds its findings in the text "packed", since AWX and Ansible damaged them. Read them through the
          option summaries of the module report. Those of an apply in check mode are named bulwark_preview_result_..., so run
          their summary in check mode too.
        - >-
          In AWX, a job whose group_vars or host_vars have a vaulted file needs the Vault credential, so that it can hide the
          values. Add it to the job templates.
        - >-
          A playbook now fails on variables that it silently ignored. Give bulwark_hosts with -e and not in the inventory, and
          move group_vars and host_vars from beside a playbook that imports ours to beside the inventory.
        - A cluster that did not pass now fails the run even if report_expected_clusters does not name it. Leave it out with --limit.
        - In AWX, each kind of job writes its reports to a folder of its own in report_dir, such as audit-summary. Read them there.
        - >-
          The first apply adds the annotation bulwark.k8s/vaulted to each object that holds a value from Ansible Vault, and so
          reports a change. No pod restarts.
        - A manifest that has (hidden) in place of a secret, as plan writes it, is refused. Apply the source, and not the plan's copy.
      security_fixes:
        - >-
          A value from Ansible Vault is hidden however it arrived: from a vaulted file of variables, joined to other text, or
          through a filter. It stays hidden after it has left the source. Delete the plans and logs of earlier runs.
        - The errors of kustomize, Helm and the API server no longer quote patches, a chart's numbers and own values, or values of the wrong type.
        - The diff of fix no longer shows passwords, whether as context, on a changed line or in a comment.
        - >-
          Diffs and plans hide logins in URLs, fields named like a password, and the values that a sync, a HelmRelease or an
          Argo CD Application gives its chart.
      removed_features:
        - The module conclude is removed. Use the role baseline, which leaves one result, or merge results with the module report.
        - The module server_results is removed. Use the role server_config with server_config_hosts.
        - The module write_manifests is removed. Use ansible.builtin.copy with the filter to_masked_yaml.
        - The filters enabled and words are removed. Use ansible.builtin.bool and ansible.builtin.split.
        - The lookup scratch_folder is removed. Use ansible.builtin.tempfile.
        - >-
          The roles' render entry points and the facts that end in _rendered are removed. Run the role with bulwark_mode set
          to plan, which writes its objects to a file, or use the modules spod_config, config_sync_config and server_config.
        - >-
          The facts spod_rollout and config_sync_status are removed. The findings of a wait are in policy_result, and the
          modules spod_info and config_sync_info return the live state.
      major_changes:
        - >-
          Gatekeeper's ConstraintTemplates with their Constraints, and Rego files by conftest's conventions, work wherever
          policies are given. Rego needs opa on PATH. The playbook test runs gator's suites.
        - >-
          Kyverno's ClusterPolicies, Policies, NamespacedValidatingPolicies and PolicyExceptions work wherever policies are
          given. Rules that are not in CEL need kyverno on PATH. The playbook test runs kyverno-test.yaml.
        - >-
          The new module spod_profile_export writes recorded security profiles to files, and spod_profile_info tells which
          profile confines each container. An audit's report has each cluster's share of confined containers.
        - >-
          spod_profiles takes AppArmorProfiles, RawSelinuxProfiles, ProfileBindings and ProfileRecordings. The operator's own
          manifests and spod_spec can be applied in one run.
        - >-
          The result and the reports of an apply have each cluster's creations, updates and deletions, with their fields.
          The playbook shows each distinct change once, with its clusters, in place of a diff for each cluster.
        - bulwark_approved, or approved in gated_apply, holds an apply to the changes that the report of a check has shown.
        - >-
          The AWX example previews the changes, waits for approval, and applies only those. To take it over, copy its files,
          delete the workflow "Fleet rollout" and the inventory's source in AWX, and run configure.yml. Its surveys no longer
          override the inventory, its image has helm and kustomize, and a second configure.yml changes nothing.
      minor_changes:
        - The hosts of a play parse, build, render and plan the same input once, so each further cluster costs much less.
        - A large check uses the cores that Ansible's forks leave idle, evaluates a repeated pod spec once, and reads more YAML the quick way.
        - An apply no longer dry-runs a CRD that is just as it was applied.
        - >-
          An apply set holds 50,000 objects, and a larger one is refused before any dry run, in check mode too. From about 4,000
          objects its record has version 2, which 0.2.0 refuses, so upgrade everything that applies or audits such a set.
        - The time for vaulted values grows in proportion to their number, and a run derives each value's key only once.
        - policy_audit_cluster_policies has an audit run all of the cluster's own policies, including Gatekeeper's and Kyverno's.
        - On Linux, the kernel keeps cue, opa and kyverno from the network and from other files. policy_program_timeout limits the last two.
        - bulwark_order sets the order in which the waves take the clusters.
        - >-
          In AWX, the artifacts hold whole results, a cancelled apply leaves word of the clusters that may be partly written,
          a slice with no host passes, and the inventory plugin kubeconfig works as a source.
        - A report is not compared with a run of another mode, and does not count what is new among findings that were cut.
        - On a cluster that has the Security Profiles Operator, an audit lists its ProfileBindings, and warns if it may not.
        - Unless report_results is set, the role report has the results of every role that the play has used, and not only those of baseline.
        - The diff of a deletion no longer shows the object's values.
        - The HTML report of an apply leads with its changes. On paper, findings are compact, and at most 1,000 are printed.
        - The reports name the clusters that --limit or bulwark_hosts left out, and the namespaces of an audit of only some.
        - >-
          The option adopt_from takes objects over from kubectl, Helm, Flux, Argo CD, kubernetes.core or any field manager, and
          removes their marks. An apply says when Flux or Argo CD still manages an object.
        - policy_substitute fills in Flux's variables in every mode, and policy_template_paths names Jinja templates of manifests.
        - A check reads what SOPS has left in clear, and passes over files that are plainly no manifests.
        - A drift finding gives the live and the wanted value, unless either may be secret, and names list items by their keys.
        - The variables bulwark_field_manager, bulwark_max_findings, report_set_name and report_require_crds are new.
        - A message in a playbook names the role variable, such as bulwark_adopt, where it named the module's option.
        - policy_audit audits a baseline alone if the task gives neither policies nor policy_paths.
        - A module's diff gives a new CRD as one line, as the playbooks do. With -v it gives all of it.
        - Without a cluster, CEL sees the server's defaults of more kinds, such as webhook configurations, CRDs and StorageClasses.
        - Token, certificate and key files, and a server's audit policy, may have a byte-order mark or be UTF-16.
        - An empty namespace option stands for the namespace default in every module.
        - The HTTPS requests of a policy trust an intermediate CA, as the connection to a cluster does.
      bugfixes:
        - A CRD among the objects takes the place of one among the references, even for objects that come before it.
        - The waves keep the order of hosts that are in no group, of which any could become the canary.
        - >-
          A waiver for a workload covers what its controller makes, in audits and with the target vap, so a waived Deployment
          can roll out under Deny. The next apply updates the policies that have such waivers, and may add one called NAME.waived-names.
        - A CEL expression is no longer an error beyond 10,000 loop steps, and resource.List works on 20,000 objects.
        - Every built-in kind has its defaults and its empty status without a cluster, which ends false errors of CEL policies.
        - A SPOD's wait no longer fails, or restores the old spec, because of a conflict that the operator then overcomes.
        - An enricher that reaches the operator through envFrom or valueFrom no longer fails an audit or a wait.
        - A SPOD or a sync may have the fields of a later release of its operator, if the cluster's CRD has them.
        - The findings that are gone from a policy that has changed or no longer runs count as no_longer_checked, where they counted as fixed.
        - >-
          In the HTML report, no filter hides a cluster that was not checked, and a cell gets no green tick if its findings are
          waived or only some namespaces were audited. A link to a finding that is gone says what has become of it.
        - >-
          The rules for syncs are those of Config Sync 1.24, with oci.auth token and log levels down to -10. A sync that
          another tool has marked with applyset.kubernetes.io/tooling now fails, as the manager stalls on it.
        - >-
          An apply and an audit share one table of the server's defaults. A default such as a hostPath's type is no longer
          reported as added by hand, and a value that only looked like one, such as a probe's timeoutSeconds of 10, now is.
        - >-
          An audit compares values by the kind's schema, and no longer fails on what the server or a webhook made of an applied
          value. It now finds a removed emptyDir and a changed order of items. An object that a webhook rewrites gets the
          annotation bulwark.k8s/rewritten at its next apply.
        - An object is written when only our field ownership is out of date, and stays writable after its CRD drops a version.
        - A wait passes a claim that waits for its first consumer.
        - A dropped field of a SPOD is reset although Helm made the SPOD.
        - An empty protocol no longer adds a container's port again at each apply.
        - An empty storageClassName that the live claim lacks is now drift.
        - Text in a kustomization that happens to be a file's name, such as an annotation, no longer has that file read.
        - fix keeps the value of a block scalar with which a file ends, if there is no line break after it.
        - A Rollout with workloadRef is no longer an error.
        - generate_waivers keeps the encoding of the file that it adds to.
        - The waits for a SPOD and for syncs come before the prune, and a rollback covers them. Nothing is rolled back once the prune has begun.
        - Objects with finalizers are deleted first, and are gone before any workload is.
        - An object that another set gives, that has a controlling owner or that we only added to is let go, and not deleted.
        - A recreated object keeps the live values of its ignored fields. One with fields that someone else wrote is refused.
        - The options exclusive and adopt leave another tool's mark to keep an object.
        - An orphan whose waiver has expired stays for one more run, which says so.
        - A Service that needs an orphan's node port or address is refused with the orphan's name.
        - The roles and the playbooks take over each other's apply sets, orphans included.
        - A Lease is no longer taken from a holder whose clock is behind.
        - The server validates an object before the first write even if its Namespace is new.
        - The report's variables are checked before the first write, so a misspelt format no longer fails a run after it.
        - >-
          A repeated key in a ValidatingAdmissionPolicy, its binding or Kyverno's ValidatingPolicy now fails, since it
          dropped a check.
    release_date: "2026-12-30"
