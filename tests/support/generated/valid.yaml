---
# Objects that an API server accepts, for tests to damage.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: valid, labels: {app: web}, finalizers: [example.com/keep], creationTimestamp: null}
    spec:
      securityContext: {seccompProfile: {type: RuntimeDefault}, sysctls: [{name: kernel.shm_rmid_forced, value: "1"}]}
      hostAliases: [{ip: 10.0.0.1, hostnames: [db]}]
      imagePullSecrets: [{name: pull}]
      serviceAccountName: default
      tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - {weight: 1, preference: {matchExpressions: [{key: zone, operator: In, values: [a]}]}}
      containers:
        - name: app
          image: app:1
          imagePullPolicy: Always
          args: [--quick]
          ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]
          env: [{name: A, value: a}, {name: B, valueFrom: {secretKeyRef: {name: s, key: k}}}]
          resources: {limits: {cpu: 0.5, memory: 1Gi}}
          volumeMounts: [{name: config, mountPath: /etc/app}]
          readinessProbe: {httpGet: {port: 80, httpHeaders: [{name: A, value: a}]}}
      volumes:
        - {name: config, configMap: {name: c, items: [{key: k, path: p}]}}
        - {name: token, projected: {sources: [{serviceAccountToken: {path: t}}]}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: valid}
    spec:
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 1}}
      selector: &selector {matchLabels: {app: web}}
      template: &template
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: "app:1", ports: [{containerPort: 80}]}]}
    status: {conditions: [{type: Available, status: "True"}]}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: valid}
    spec:
      serviceName: web
      selector: *selector
      template: *template
      volumeClaimTemplates:
        - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: valid}
    spec:
      schedule: "@daily"
      jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: "app:1"}]}}}}
  - apiVersion: v1
    kind: Service
    metadata: {name: valid}
    spec: {type: ClusterIP, selector: {app: web}, ports: [{name: http, port: 80, targetPort: http}]}
  - {apiVersion: v1, kind: Secret, metadata: {name: valid}, data: {a: YQ==, b: "YWJj\nYWJj"}, stringData: {c: c}}
  - apiVersion: v1
    kind: LimitRange
    metadata: {name: valid}
    spec: {limits: [{type: Container, max: {cpu: 2}}]}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: valid}
    spec:
      rules:
        - host: example.com
          http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: valid}
    spec: {podSelector: {}, policyTypes: [Ingress], ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8}}]}]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: {name: valid}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
    subjects: [{kind: User, name: someone}]
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata: {name: valid}
    spec:
      maxReplicas: 3
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
      metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]
  - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: valid}, value: 5}
  - apiVersion: schemas.example.com/v1
    kind: Gadget
    metadata: {name: valid, labels: {a: b}}
    spec:
      size: 1
      mode: quick
      comment: text
      port: http
      ratio: 0.5
      parts: [{name: a}]
      tags: [a]
      weights: {a: 1}
      free: {known: 1, other: {deep: [1]}}
      inner: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: gadgets.schemas.example.com}
    spec:
      group: schemas.example.com
      scope: Namespaced
      names: {kind: Gadget, plural: gadgets}
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  required: [size, mode, comment]
                  properties:
                    size: {type: integer}
                    mode: {type: string, enum: [quick, slow], default: slow}
                    comment: {type: string, nullable: true}
                    port: {x-kubernetes-int-or-string: true}
                    ratio: {type: number}
                    parts:
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys: [name]
                      items: {type: object, required: [name], properties: {name: {type: string}}}
                    tags: {type: array, x-kubernetes-list-type: set, items: {type: string}}
                    weights: {type: object, additionalProperties: {type: integer}}
                    free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: integer}}}
                    inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
