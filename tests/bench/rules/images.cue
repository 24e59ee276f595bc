import "strings"

object: _ @tag(object)

_strays: [for container in object.spec.containers if !strings.HasPrefix(container.image, "registry.example.com/") {container.name}]

validate: {
	valid:  len(_strays) == 0
	reason: "images must come from our registry: \(strings.Join(_strays, ", "))"
}
