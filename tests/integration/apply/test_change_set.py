"""The fields of each change, from the dry runs of a real server."""

import json

import pytest

from tests.support.builders import config_map, crd, resource
from tests.support.deleting import Site, secret
from tests.support.workloads import RBAC, deployment, service_for, workload

PLANTED = "planted-s3cret"
CONTAINER = "/spec/template/spec/containers/[name=app]"


@pytest.fixture
def site(lab, namespace):
    return Site(lab, namespace)


@pytest.fixture
def fields(site):
    """Of the update from one manifest to another, by their paths. The check and the apply must agree on them."""

    def fields(before, after):
        site.apply(before)
        (predicted,), (made,) = (site.apply(after, check_mode=one).details["changes"] for one in (True, False))
        assert predicted["fields"] == made["fields"]
        return {one["path"]: one.get("diff") or (one["old"], one["new"]) for one in made["fields"]}

    return fields


def with_env(*pairs, **container):
    return deployment(
        "web", None, container={"env": [{"name": name, "value": value} for name, value in pairs], **container}
    )


def test_items_go_by_their_keys(fields):
    assert fields(with_env(("A", "1"), ("B", "2")), with_env(("B", "3"), image="app:2")) == {
        f"{CONTAINER}/env/[name=A]/name": ("A", None),
        f"{CONTAINER}/env/[name=A]/value": ("1", None),
        f"{CONTAINER}/env/[name=B]/value": ("2", "3"),
        f"{CONTAINER}/image": ("app:1", "app:2"),
    }


def test_a_new_order_is_a_change(fields):
    changed = fields(with_env(("A", "1"), ("B", "2")), with_env(("B", "2"), ("A", "1")))
    assert changed == {f"{CONTAINER}/env": (["[name=A]", "[name=B]"], ["[name=B]", "[name=A]"])}


def test_an_item_without_a_key_does_not_shift_the_others(fields):
    def role(*names):
        rules = [{"apiGroups": [""], "resources": [name], "verbs": ["get"]} for name in names]
        return resource("Role", "reader", api_version=RBAC, rules=rules)

    assert fields(role("pods", "services"), role("secrets", "pods", "services")) == {
        "/rules": ("(2 in the list)", "(3 in the list)"),
        "/rules/0/apiGroups": (None, [""]),
        "/rules/0/resources": (None, ["secrets"]),
        "/rules/0/verbs": (None, ["get"]),
    }


def test_a_hidden_part_of_an_argument_is_seen_to_change(fields):
    before, after = (with_env(command=["sh", "-c", f"echo token: {text}"]) for text in ("none", "none; rm data"))
    [(_, new)] = fields(before, after).values()
    assert new == ["sh", "-c", "echo token: (hidden, changed)"]


def test_long_values_are_cut_around_their_difference(site):
    for mode in ("safe", "wipe"):
        outcome = site.apply(config_map("a", flags=f"{'--verbose ' * 30}--mode={mode}"))
    assert '--mode=safe" -> ...' in outcome.listing[1]
    assert outcome.listing[1].endswith('--mode=wipe"')


def test_a_field_that_falls_back_to_its_default_is_a_change(fields):
    brief = deployment("web", None)
    brief["spec"]["revisionHistoryLimit"] = 5
    assert fields(brief, deployment("web", None)) == {"/spec/revisionHistoryLimit": (5, 10)}


def test_what_the_server_allocates_or_counts_is_none(fields):
    assert fields(service_for("web", None), service_for("web", None, type="NodePort")) == {
        "/spec/type": ("ClusterIP", "NodePort")
    }
    daemons = [workload("DaemonSet", "agent", None, image) for image in ("app:1", "app:2")]
    assert list(fields(*daemons)) == [f"{CONTAINER}/image"]


def test_a_file_gets_a_diff_in_which_a_password_is_only_seen_to_change(fields):
    before, after = (f"level: {level}\n" + "same\n" * 9 + f"password: {PLANTED}{level}\n" for level in (1, 2))
    (diff,) = fields(config_map("app", file=before), config_map("app", file=after)).values()
    assert [line for line in diff.split("\n") if line[0] in "+-"] == [
        "-level: 1",
        "+level: 2",
        "-password: (hidden)",
        "+password: (hidden)",
    ]


@pytest.mark.parametrize(
    "holder",
    [
        lambda value: secret("it", stringData={"key": value}),
        lambda value: with_env(("DB_PASSWORD", value)),
        lambda value: with_env(("URL", f"postgres://me:{value}@db/shop")),
        lambda value: with_env(("URL", f"https://example.com/hook?id={value}")),
        lambda value: with_env(args=["-v", f"--api-key={value}"]),
        lambda value: with_env(args=["--token", value]),
        lambda value: with_env(("STRIPE_KEY", value)),
        lambda value: config_map("it", file=f'{{"user": "me", "clientSecret": "{value}"}}'),
        lambda value: config_map("it", file=f"-----BEGIN PRIVATE KEY-----\n{value}\n-----END PRIVATE KEY-----\n"),
    ],
)
def test_what_looks_like_a_credential_is_hidden(site, fields, holder):
    assert PLANTED not in json.dumps(site.apply(holder(PLANTED), check_mode=True).details)
    changed = json.dumps(fields(holder(f"{PLANTED}-1"), holder(f"{PLANTED}-2")))
    assert "(hidden" in changed
    assert PLANTED not in changed


def test_what_only_sounds_like_one_is_shown(site):
    labels = {"rbac.authorization.k8s.io/aggregate-to-admin": "true"}
    data = {"ALLOW_EMPTY_PASSWORD": "yes", "runbook": "https://example.com/runbooks/alertmanagerfailedreload"}
    (change,) = site.apply(config_map("it", metadata={"labels": labels}, **data)).details["changes"]
    assert [field["new"] for field in change["fields"]] == [*data.values(), "true"]


def test_a_secrets_checksum_is_hidden(fields):
    before, after = (config_map("it", metadata={"annotations": {"checksum/secret": digit * 64}}) for digit in "ab")
    assert list(fields(before, after).values()) == [("(hidden)", "(hidden, changed)")]


def test_a_creation_has_the_manifests_fields_and_a_deletion_has_none(site, new_name):
    site.apply(config_map("old", text=PLANTED), config_map("stays"))
    objects = [config_map("new", text="a"), config_map("stays"), crd(f"{new_name}.example.com", "Thing")]
    outcome = site.apply(*objects, prune=True, check_mode=True, diff=True)
    changes = {one["resource"]["name"].split(".")[0]: one["fields"] for one in outcome.details["changes"]}
    assert changes["new"] == [{"path": "/data/text", "old": None, "new": "a"}]
    assert changes["old"] == []
    assert "(a schema)" in [field["new"] for field in changes["things"]]
    assert PLANTED not in json.dumps(outcome.diff)


def test_a_rolled_back_change_keeps_its_fields(site):
    site.apply(deployment("web", None))
    outcome = site.apply(deployment("web", None, "app:2"), wait=True, wait_timeout=0, on_failure="rollback")
    (change,) = outcome.details["changes"]
    assert change["rolled_back"]
    assert change["fields"] == [{"path": f"{CONTAINER}/image", "old": "app:1", "new": "app:2"}]
