# The same rules as workloads.yaml, for `conftest test --combine`. Each message is a rule and a pod.
package main

pods := [pod | pod := input[_].contents; pod.kind == "Pod"]

containers := [[pod, container] |
	some pod in pods
	some list in ["initContainers", "containers", "ephemeralContainers"]
	some container in pod.spec[list]
]

deny contains sprintf("default-namespace %s", [pod.metadata.name]) if {
	some pod in pods
	pod.metadata.namespace == "default"
}

deny contains sprintf("app-label %s", [pod.metadata.name]) if {
	some pod in pods
	not pod.metadata.labels.app
}

deny contains sprintf("host-network %s", [pod.metadata.name]) if {
	some pod in pods
	pod.spec.hostNetwork == true
}

deny contains sprintf("host-pid %s", [pod.metadata.name]) if {
	some pod in pods
	pod.spec.hostPID == true
}

deny contains sprintf("host-path %s", [pod.metadata.name]) if {
	some pod in pods
	pod.spec.volumes[_].hostPath
}

deny contains sprintf("token %s", [pod.metadata.name]) if {
	some pod in pods
	not pod.spec.automountServiceAccountToken == false
}

deny contains sprintf("node-dns %s", [pod.metadata.name]) if {
	some pod in pods
	pod.spec.dnsPolicy in {"Default", "None"}
}

deny contains sprintf("grace-period %s", [pod.metadata.name]) if {
	some pod in pods
	pod.spec.terminationGracePeriodSeconds > 120
}

deny contains sprintf("non-root %s", [pod.metadata.name]) if {
	some pod in pods
	not pod.spec.securityContext.runAsNonRoot == true
}

deny contains sprintf("seccomp %s", [pod.metadata.name]) if {
	some pod in pods
	not {"RuntimeDefault", "Localhost"}[pod.spec.securityContext.seccompProfile.type]
}

deny contains sprintf("privileged %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	container.securityContext.privileged == true
}

deny contains sprintf("escalation %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	not container.securityContext.allowPrivilegeEscalation == false
}

deny contains sprintf("drop-all %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	not "ALL" in container.securityContext.capabilities.drop
}

deny contains sprintf("capabilities %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	container.securityContext.capabilities.add[_] != "NET_BIND_SERVICE"
}

deny contains sprintf("registry %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	not regex.match(`^registry\.example\.com/`, container.image)
}

deny contains sprintf("latest %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	regex.match(`:latest$`, container.image)
}

deny contains sprintf("memory-limit %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	not units.parse(container.resources.limits.memory) <= 1073741824
}

deny contains sprintf("cpu-request %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	not container.resources.requests.cpu
}

deny contains sprintf("host-port %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	container.ports[_].hostPort
}

deny contains sprintf("inline-secret %s", [pod.metadata.name]) if {
	some [pod, container] in containers
	variable := container.env[_]
	variable.value
	regex.match(`PASSWORD|TOKEN`, variable.name)
}
