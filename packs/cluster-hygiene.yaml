---
# What must hold between the objects of a cluster, and for who may do what in it.
apiVersion: policy.kcloudlabs.io/v1alpha1
kind: ClusterValidatePolicyList
items:
  - metadata:
      name: cluster-unique-ingress-host
    spec:
      resourceSelectors:
        - {apiVersion: networking.k8s.io/v1, kind: Ingress}
      validateRules:
        - name: one-namespace
          severity: high
          remedy: Use another host, or keep every Ingress for this host in one namespace.
          targetOperations: [CREATE, UPDATE]
          cel:
            expression: >-
              object.?spec.?rules.orValue([]).all(rule, !has(rule.host) ||
                resource.Count("networking.k8s.io/v1", "ingresses", "", "/spec/rules/*/host", rule.host) ==
                resource.Count("networking.k8s.io/v1", "ingresses", request.namespace, "/spec/rules/*/host", rule.host))
            message: an Ingress in another namespace has the same host
            messageExpression: >-
              "an Ingress in another namespace has the host " + object.spec.rules.filter(rule, has(rule.host) &&
                resource.Count("networking.k8s.io/v1", "ingresses", "", "/spec/rules/*/host", rule.host) !=
                resource.Count("networking.k8s.io/v1", "ingresses", request.namespace, "/spec/rules/*/host", rule.host)
              )[0].host

  - metadata:
      name: cluster-disruption-budget
    spec:
      resourceSelectors:
        - {apiVersion: v1, kind: ReplicationController}
        - {apiVersion: apps/v1, kind: Deployment}
        - {apiVersion: apps/v1, kind: ReplicaSet}
        - {apiVersion: apps/v1, kind: StatefulSet}
      validateRules:
        - name: selected
          severity: medium
          remedy: Add a PodDisruptionBudget in its namespace whose selector matches the labels of its pods.
          targetOperations: [CREATE, UPDATE]
          cel:
            # A Deployment answers for its ReplicaSets.
            expression: >-
              object.spec.replicas <= 1 ||
              object.kind == "ReplicaSet" &&
                object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == "Deployment") ||
              resource.Selects("policy/v1", "poddisruptionbudgets", request.namespace, pod.metadata.?labels.orValue({}))
            message: a workload with several replicas must have a PodDisruptionBudget

  - metadata:
      name: cluster-network-policy
    spec:
      resourceSelectors:
        - {apiVersion: v1, kind: Namespace}
      validateRules:
        - name: present
          severity: medium
          remedy: Add a NetworkPolicy to the namespace, such as one that denies all traffic that no other allows.
          targetOperations: [CREATE, UPDATE]
          cel:
            expression: >-
              resource.Count("networking.k8s.io/v1", "networkpolicies", request.name, "/kind", "NetworkPolicy") > 0
            message: a namespace must have a NetworkPolicy

  - metadata:
      name: cluster-rbac-wildcard
    spec:
      resourceSelectors:
        - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole}
        - {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}
      validateRules:
        - name: named
          severity: high
          remedy: Name the API groups, resources, verbs and URLs that are needed.
          targetOperations: [CREATE, UPDATE]
          cel:
            # Kubernetes' own roles pass while their rules stay as they are. The label alone is no excuse.
            expression: >-
              object.rules == null || object.rules.all(rule,
                (rule.?apiGroups.orValue([]) + rule.?resources.orValue([]) + rule.?verbs.orValue([]) +
                  rule.?nonResourceURLs.orValue([])).all(name, name != "*" && !name.startsWith("*/"))) ||
              object.metadata.?labels["kubernetes.io/bootstrapping"].orValue("") == "rbac-defaults" &&
                oldObject != null && oldObject.rules == object.rules
            message: an RBAC rule must not use the wildcard *

  - metadata:
      name: cluster-admin-binding
    spec:
      resourceSelectors:
        - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding}
        - {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding}
      validateRules:
        - name: no-new-subject
          severity: critical
          remedy: Bind a role with only the rights that are needed.
          targetOperations: [CREATE, UPDATE]
          cel:
            expression: >-
              object.roleRef.kind != "ClusterRole" || object.roleRef.name != "cluster-admin" ||
              oldObject != null && oldObject.roleRef == object.roleRef &&
                object.?subjects.orValue([]).all(subject, subject in oldObject.?subjects.orValue([]))
            message: nobody new may be bound to cluster-admin
