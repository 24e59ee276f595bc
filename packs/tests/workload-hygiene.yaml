---
apiVersion: bulwark.k8s/v1
kind: PolicyTest
policyPaths: [../workload-hygiene.yaml]
namespace: shop
cases:
  - name: a tidy workload passes
    resources:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: a}
      spec:
        template:
          spec:
            containers:
              - image: registry.example.com:5000/app:1.2
                resources: {limits: {cpu: 0.5, memory: 1Gi}}
                readinessProbe: {tcpSocket: {port: 80}}
                livenessProbe: {tcpSocket: {port: 80}}
    expect: pass

  - name: a digest pins an image, the pod's limits serve its containers, and a pod needs no probe
    resources:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        resources: {limits: {cpu: 1, memory: 1Gi}}
        containers: [{image: "localhost/app:latest@sha256:0123"}]
        volumes: [{emptyDir: {}}, {image: {reference: "quay.io/data:1"}}]
        ephemeralContainers: [{image: "docker.io/busybox:1"}]
    expect: pass

  - name: a careless workload
    namespace: default
    resources:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: a}
      spec:
        template:
          spec:
            initContainers: [{image: "team/setup:latest"}]
            containers: [{image: "registry.example.com:5000/app", resources: {limits: {memory: 0}}, livenessProbe: null}]
            volumes: [{image: {reference: data}}, {image: {reference: "data:latest"}}]
    expect:
      pinned: {result: fail, paths: [/spec/template/spec/containers/0/image]}
      not-latest: {result: fail, paths: [/spec/template/spec/initContainers/0/image]}
      allowed: {result: fail, paths: [/spec/template/spec/initContainers/0/image]}
      volume-pinned: {result: fail, paths: [/spec/template/spec/volumes/0/image/reference]}
      volume-not-latest: fail
      volume-allowed: fail
      memory: fail
      cpu: fail
      init-memory: fail
      init-cpu: fail
      readiness: fail
      liveness: fail
      elsewhere: fail
