---
apiVersion: bulwark.k8s/v1
kind: PolicyTest
policyPaths: [../policies]
cases:
  - name: the shop passes
    resourcePaths: [../manifests]
    expect: pass
  - name: the sniffer is refused
    resourcePaths: [../refused]
    expect: {host-network: fail, non-root: fail}
  - name: a namespace needs an owner
    resources: {apiVersion: v1, kind: Namespace, metadata: {name: stray}}
    expect: {has-owner: fail, protected: not-run}
  - name: a protected namespace stays
    operation: DELETE
    resources:
      apiVersion: v1
      kind: Namespace
      metadata:
        name: billing
        annotations: {example.com/protected: ""}
    expect: fail
  - name: signatures stay verified
    resources:
      apiVersion: security-profiles-operator.x-k8s.io/v1alpha1
      kind: SecurityProfilesOperatorDaemon
      metadata: {name: spod}
      spec: {disableOciArtifactSignatureVerification: true}
    expect: fail
  - name: signatures stay verified from operator 1.0
    resources:
      apiVersion: security-profiles-operator.x-k8s.io/v1
      kind: SecurityProfilesOperatorDaemon
      metadata: {name: spod}
      spec:
        security: {disableOciArtifactSignatureVerification: true}
    expect: fail
