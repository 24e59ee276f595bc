"""Seeded policies, each with waivers and with objects that are shaped to test it."""

import json
import random
from typing import NamedTuple

from tests.support.builders import policy, resource, waiver

GROUP = "agreement.example.com"
NAMESPACES = ("one", "two", "spared")
OBJECTS_PER_POLICY = 12

_KEYS = ("a", "b", "c", "0", "1", "if", "namespace", "_x", "a.io/b", "x y", 'q"\\', "é~", "\\(a)")
_STRINGS = (
    "",
    "a",
    "ab",
    "5",
    "10",
    "1.5",
    'q"',
    "\\(a)",
    "\n",
    "é",
    "\U0001f600",
    "\uffff",
    "{{a}}",
    "^a",
    "/b$/",
    "(",
)
_QUANTITIES = ("1", "500m", "0.5", "1Ki", "1k", "1024", "1e3", "+1.5Gi", "-.5", " 2. ", "1n", "0.1n", "1K", "Mi", "9Ei")
_NUMBERS = (0, 1, 5, 10, -1, 1024, 0.5, 1.5, 0.3, 2**53 + 1)
_PATTERNS = ("^a", "b$", "/^[0-9]+$/", '"', "\\pL", "^.$", "(?s)^.$", "\\\\\\(")
_COMPARISONS = ("Equal", "NotEqual", "Gt", "Gte", "Lt", "Lte")
_CONDS = ("Exist", "NotExist", *_COMPARISONS, "Equal", "NotEqual", "In", "NotIn", "Regex", "Contains")
_WORKLOAD_PATHS = {
    "container": ("/name", "/image", "/args", "/args/*", "/args/0", "/ports/*/containerPort", "/ports/*/hostPort",
                  "/ports/name", "/resources/limits/memory", "/resources/*/cpu", "/tty", "/env/*/value"),
    "pod": ("/spec/hostPID", "/spec/containers/*/args/*", "/spec/containers/*/name", "/metadata/annotations/a*",
            "/spec/terminationGracePeriodSeconds", "/spec/*Containers/*/name", "/spec/nodeSelector"),
    "current": ("/spec/replicas", "/metadata/annotations/*", "/kind"),
    "old": ("/spec/replicas", "/metadata/annotations/*"),
}  # fmt: skip


class Case(NamedTuple):
    policy: dict
    waivers: list
    requests: list
    """Each an operation, an object, and the old object of an UPDATE."""


def cases(seed, count):
    chance = random.Random(seed)
    return [(_Workloads if index % 4 == 3 else _Things)(chance, f"p{index}").case() for index in range(count)]


class _Generator:
    def __init__(self, chance, name):
        self.chance, self.name, self.pick = chance, name, chance.choice

    def maybe(self, probability):
        return self.chance.random() < probability

    def case(self):
        rules = [self.rule(index) for index in range(self.pick([1, 1, 1, 2]))]
        requests = []
        for index in range(OBJECTS_PER_POLICY):
            operation = self.pick(["CREATE", "CREATE", "UPDATE", "DELETE"])
            kind, name, namespace = (
                self.pick(self.kinds),
                f"{self.name}-{index}",
                self.pick(NAMESPACES[:2] * 6 + NAMESPACES),
            )
            operation = "CREATE" if (kind[1], operation) == ("Pod", "UPDATE") else operation
            old = self.object(kind, name, namespace) if operation == "UPDATE" else None
            requests.append((operation, self.object(kind, name, namespace), old))
        waivers = [self.waiver(self.pick(requests)[1]) for _ in range(self.pick([0, 0, 2, 5]))]
        return Case(policy(*rules, name=self.name, selectors=map(self.selector, self.kinds)), waivers, requests)

    def rule(self, index):
        condition = self.condition() | {"affectMode": self.pick(["reject", "allow"]), "message": self.pick(_STRINGS)}
        rule = {"name": f"r{index}", "template": {"type": "condition", "condition": condition}}
        if self.maybe(0.25):
            rule["targetOperations"] = self.pick([["*"], ["CREATE"], ["UPDATE", "DELETE"], ["CREATE", "UPDATE"]])
        for keyword in ("when", "unless"):
            if self.maybe(0.2):
                rule[keyword] = [self.condition(condition["dataRef"]) for _ in range(self.pick([1, 1, 2]))]
        return rule

    def condition(self, near=None):
        cond, left = self.pick(_CONDS), self.reference(near)
        written = {"cond": cond, "dataRef": left}
        if cond in ("Exist", "NotExist"):
            return written
        written |= {"valueRef": self.reference(left, bound=True)} if self.maybe(0.3) else {"value": self.constant(cond)}
        if cond in _COMPARISONS and self.maybe(0.15):
            written["valueProcess"] = {
                "operation": self.pick("+-*/"),
                "operationWith": self.pick([0, 2, 3, -5, "0.1", "50%"]),
            }
        return written

    def constant(self, cond):
        forms = {
            "string": self.pick(_PATTERNS if cond == "Regex" else _STRINGS),
            "integer": self.pick([0, 1, 5, 10]),
            "float": self.pick(["0.5", "1.5", "0.3", "5.0"]),
            "boolean": self.maybe(0.5),
            "quantity": self.pick(_QUANTITIES[:9]),
            "stringSlice": self.chance.sample(_STRINGS[:6], self.pick([0, 1, 3])),
            "integerSlice": self.chance.sample([0, 1, 5], 2),
            "floatSlice": ["1.5", "5"],
            "stringMap": {"a": self.pick(_STRINGS[:2])},
        }
        slices = ["stringSlice", "stringSlice", "integerSlice", "floatSlice", "string"]
        usable = {
            "In": slices,
            "NotIn": slices,
            "Regex": ["string"],
            "Contains": ["string", "string", "integer", "boolean"],
        }
        form = self.pick(usable.get(cond) or [*forms, "string", "integer", "quantity", "quantity"])
        self.favourites += _like(form, forms[form])
        return {form: forms[form]}

    def selector(self, kind):
        written = {"apiVersion": kind[0], "kind": kind[1], "labelSelector": {"matchLabels": {"case": self.name}}}
        operator = self.pick(["In", "NotIn", "Exists", "DoesNotExist"])
        values = self.pick([["a"], ["", "ab"]]) if operator.endswith("In") else []
        narrowings = [
            {"namespace": "one"},
            {"name": f"{self.name}-1"},
            {"fieldSelector": {"matchExpressions": [{"field": self.field(), "operator": operator, "value": values}]}},
            {
                "labelSelector": written["labelSelector"]
                | {"matchExpressions": [{"key": "a.io/tier", "operator": operator, "values": values}]}
            },
        ]
        return written | (self.pick(narrowings) if self.maybe(0.25) else {})

    def metadata(self):
        return {"labels": {"case": self.name, **({"a.io/tier": self.pick(["", "a"])} if self.maybe(0.6) else {})}}

    def waiver(self, body):
        named = {"kind": body["kind"], **{key: body["metadata"][key] for key in ("namespace", "name")}}
        changes = [
            {},
            {},
            {"name": "*"},
            {"name": "p*-[!0-4]"},
            {"namespace": "t?o", "name": "*"},
            {"apiVersion": "apps/v1"},
        ]
        fields = {"covers": self.pick([["fail"], ["error"], ["fail", "error"]]), **self.pick([{}, {"rule": "r0"}])}
        return waiver(
            self.name, named | self.pick(changes), **fields, expires=self.pick(["2999-01-01"] * 9 + ["2001-01-01"])
        )


def _like(form, value):
    """Values that come close to a constant."""
    if form == "quantity":
        return [value, *_QUANTITIES]
    if form.startswith("float"):
        return [value, json.loads(json.dumps(value).replace('"', "")), 1.5, 5, "1.5"]
    return [value, value, [value], *(value if isinstance(value, list) else [])]


class _Things(_Generator):
    """A custom kind that holds any JSON."""

    kinds = ((f"{GROUP}/v1", "Thing"),)

    def __init__(self, chance, name):
        super().__init__(chance, name)
        self.keys, self.paths, self.favourites = ["a", *chance.sample(_KEYS, 3)], [], []

    def field(self):
        return self.pick(["spec.a", "spec.a.a"])

    def reference(self, near=None, bound=False):
        steps = []
        if near and self.maybe(0.7):
            steps = next(path for path in self.paths if _written(path) == near["path"])[:-1]
        wild = [] if bound else ["*", "*", "a*"]
        steps = steps + [self.pick(self.keys * 2 + wild) for _ in range(self.pick([1, 1, 2]))]
        self.paths.append(steps)
        return {"from": "old" if self.maybe(0.12) else "current", "path": _written(steps)}

    def object(self, kind, name, namespace):
        spec = {}
        for path in self.chance.sample(self.paths, len(self.paths)):
            planted = self.plant(spec, path) if self.maybe(0.9) else spec
            spec = planted if isinstance(planted, dict) else spec
        return resource(kind[1], name, namespace, kind[0], self.metadata(), spec=spec)

    def plant(self, present, steps):
        if not steps or self.maybe(0.04):
            return self.value() if present is None or self.maybe(0.3) else present
        step, *rest = steps
        if isinstance(present, list) or (present is None and step in ("*", "0", "1") and self.maybe(0.6)):
            return [self.plant(item, rest) for item in present or [None] * self.pick([0, 1, 2, 2])]
        entries = present if isinstance(present, dict) else {}
        keys = [step] if "*" not in step else list(entries) or self.chance.sample(self.keys, 2)
        return entries | {key: self.plant(entries.get(key), rest) for key in keys}

    def value(self):
        if self.favourites and self.maybe(0.6):
            return self.pick(self.favourites)
        scalar = self.pick([*_STRINGS[:3], *_NUMBERS[:3], self.pick(_STRINGS), self.pick(_NUMBERS), None, True, False])
        return self.pick([scalar] * 6 + [[], {}, [scalar], ["a", 1], {"a": scalar}])


def _written(steps):
    return "/spec" + "".join(f"/{step.replace('~', '~0').replace('/', '~1')}" for step in steps)


class _Workloads(_Generator):
    """Built-in kinds, which the server defaults. One of them has no pod."""

    def __init__(self, chance, name):
        super().__init__(chance, name)
        self.favourites = []
        kinds = [
            ("v1", "Pod"),
            ("apps/v1", "Deployment"),
            ("batch/v1", "CronJob"),
            ("v1", "PodTemplate"),
            ("v1", "ConfigMap"),
        ]
        self.kinds = chance.sample(kinds, self.pick([1, 2, 3]))

    def field(self):
        return self.pick(["metadata.annotations.a", "spec.replicas", "spec.template.spec.hostname"])

    def reference(self, near=None, bound=False):
        root = self.pick(["container", "container", "pod", "current", "old"])
        paths = [path for path in _WORKLOAD_PATHS[root] if not bound or "*" not in path]
        if bound and (self.maybe(0.4) or (root == "container") != (near["from"] == "container")):
            return near | {"from": "old"} if near["from"] == "current" else near
        return {"from": root, "path": self.pick(paths)}

    def container(self, name):
        options = {
            "args": [self.pick(_STRINGS) for _ in range(self.pick([1, 2]))],
            "ports": [
                {"containerPort": port, **self.pick([{}, {"hostPort": self.chance.randrange(1, 60000)}])}
                for port in (1, 5)
            ],
            "resources": {"limits": {"memory": self.pick(["1Ki", "1k", "2Gi"]), "cpu": self.pick(["500m", "1"])}},
            "env": [{"name": "A", "value": self.pick(_STRINGS + _QUANTITIES)}],
            "tty": True,
        }
        return {"name": name, "image": self.pick(["a", "ab", "5"])} | {
            key: value for key, value in options.items() if self.maybe(0.6)
        }

    def object(self, kind, name, namespace):
        def annotations():
            return {"annotations": {key: self.pick(_STRINGS[:4]) for key in ("a", "ab", "b") if self.maybe(0.6)}}

        spec = {
            "containers": [self.container(name) for name in ("a", "5")[: self.pick([1, 2])]],
            "initContainers": [self.container("ab")] * self.maybe(0.4),
            "terminationGracePeriodSeconds": self.pick([1, 5, 10]),
            "hostPID": self.maybe(0.5),
            "nodeSelector": self.pick([{}, {"a": "a"}]),
        }
        template = {"metadata": {"labels": {"app": "a"}, **annotations()}, "spec": spec}
        job = {"spec": {"template": {**template, "spec": {**spec, "restartPolicy": "Never"}}}}
        fields = {
            "Pod": {"spec": spec},
            "Deployment": {
                "spec": {
                    "replicas": self.pick([0, 1, 5, 10]),
                    "selector": {"matchLabels": {"app": "a"}},
                    "template": template,
                }
            },
            "CronJob": {"spec": {"schedule": "@daily", "jobTemplate": job}},
            "PodTemplate": {"template": template},
            "ConfigMap": {},
        }
        return resource(kind[1], name, namespace, kind[0], self.metadata() | annotations(), **fields[kind[1]])
