import base64
import hashlib
import json
from urllib.parse import quote_plus

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.apply.change import Change
from ansible_collections.bulwark.k8s.plugins.module_utils.apply.review.proposal import proposal_of
from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Manifest
from ansible_collections.bulwark.k8s.plugins.module_utils.kube.field_details import may_show
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets import vaulted
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets.field_record import VAULTED, record_of
from ansible_collections.bulwark.k8s.plugins.module_utils.secrets.masking import masked, scrubbed
from tests.support.builders import config_map, pod
from tests.support.sources import forget_vaulted_values

SECRET = 'x7K/q9 "2mf'


@pytest.fixture(autouse=True)
def _forget(monkeypatch):
    forget_vaulted_values(monkeypatch)


def with_env(record=None, **env):
    body = pod("a", container={"env": [{"name": name, "value": value} for name, value in env.items()]})
    body["metadata"]["annotations"] = {VAULTED: record} if record else {}
    return body


def env_of(body):
    return {entry["name"]: entry["value"] for entry in body["spec"]["containers"][0]["env"]}


def record_for(body, live=None):
    vaulted.mark_known(body)
    return record_of(vaulted.fields_to_record(body), body, live)


@pytest.mark.parametrize(
    "text",
    [
        f"a{SECRET}b",
        json.dumps([SECRET]),
        quote_plus(SECRET),
        hashlib.sha256(SECRET.encode()).hexdigest(),
        *(base64.b64encode(f"{before}{SECRET}!".encode()).decode() for before in ("", "a", "ab")),
    ],
)
def test_a_value_is_known_in_each_spelling(text):
    vaulted.remember({"a": SECRET})
    assert masked(config_map("a", a=text, b="other"))["data"] == {"a": "(hidden)", "b": "other"}


@pytest.mark.parametrize(
    ("secret", "text"),
    [
        ("Kq7&m<x", r'{"a":"Kq7\u0026m\u003cx"}'),
        ("Kq7&mZ<x2Rw", "Kq7&amp;mZ&lt;x2Rw"),
        ("Dl$4x9$Lq2Z", "Dl$$4x9$$Lq2Z"),
        ("Grüße-Zq81xw", r'"Gr\xFC\xDFe-Zq81xw"'),
        ("Tk9x2Lq7Zr4Wm8Pb", "x2Lq7Zr4"),
        ("purple monkey dishwasher battery", "a: purple monkey\n  dishwasher battery"),
        ("purple monkey dishwasher battery", "monkey dishwasher"),
    ],
)
def test_a_value_is_known_when_escaped_folded_or_cut(secret, text):
    vaulted.remember({"password": secret})
    assert masked(config_map("a", a=text))["data"] == {"a": "(hidden)"}


def test_the_keys_of_a_table_of_tokens_are_secret_and_those_of_settings_are_not():
    vaulted.remember({"tokens": {"Zq84xK2pa7x": True}, "s3AccessKey": "x7Kq92mf", "plain": {"Ab12cd34ef": None}})
    assert vaulted.values == {"Zq84xK2pa7x", "x7Kq92mf"}


def test_a_message_loses_only_the_part():
    vaulted.remember({"a": "Tk9x$2Lq7Zr4Wm8Pb"})
    assert scrubbed("bad & 'Tk9x$$2Lq7Zr' here") == "bad & '(hidden)' here"


def test_what_a_vaulted_text_shares_with_others_hides_nothing():
    kubeconfig = "apiVersion: v1\nkind: Config\nusers:\n- user:\n    password: swordfish\n"
    vaulted.remember({"a": kubeconfig, "b": "postgres://app:x7Kq92mf@db.shop.svc.cluster.local/shop"})
    data = {"a": "apiVersion: v1\nkind: Config\n", "b": "postgres://db.shop.svc.cluster.local/shop"}
    assert masked(config_map("a", **data, c="password: swordfish"))["data"] == data | {"c": "(hidden)"}


def test_a_password_that_is_a_common_word_leaves_names_alone():
    vaulted.remember({"db_password": "postgres"})
    container = {"name": "postgres", "image": "postgres:17", "env": [{"name": "A", "value": "postgres"}]}
    body = pod("a", container=container)
    assert json.loads(record_for(body))["fields"] == ["/spec/containers/name=postgres/env/name=A/value"]
    assert masked(body)["spec"]["containers"] == [container | {"env": [{"name": "A", "value": "(hidden)"}]}]
    assert scrubbed("bad postgres", body) == "bad (hidden)"
    assert scrubbed("bad postgres:17", pod("b", container={"image": "postgres:17"})) == "bad postgres:17"


@pytest.mark.parametrize("value", [True, "true", 1, "default", "dev"])
def test_a_harmless_value_is_hidden_nowhere(value):
    vaulted.remember({"a": value})
    assert env_of(masked(with_env(A=str(value)))) == {"A": str(value)}


def test_an_ordinary_word_is_hidden_only_where_a_password_could_be():
    vaulted.remember({"a": "swordfish"})
    body = pod("a", container={"image": "swordfish:1", "args": ["swordfish"]}, serviceAccountName="swordfish")
    container = {"name": "app", "image": "swordfish:1", "args": ["(hidden)"]}
    assert masked(body)["spec"] == {"containers": [container], "serviceAccountName": "swordfish"}
    assert scrubbed("no namespace swordfish") == "no namespace swordfish"
    assert scrubbed("bad swordfish", body) == "bad (hidden)"


def test_a_word_that_is_named_as_a_password_is_hidden_everywhere():
    vaulted.remember({"vault_db_password": "swordfish"})
    assert scrubbed("bad swordfish") == "bad (hidden)"


def test_a_word_that_the_task_was_not_given_hides_nothing():
    vaulted.remember({"ansible_password": "vagrant", "a": "postgres", "b": "swordfish", "c": SECRET})
    assert vaulted.keep_to({"values": ["a swordfish"]}) == {"values": [], "words": ["swordfish"]}
    assert vaulted.values == {SECRET}


def test_the_record_alone_hides_an_entry_wherever_it_has_moved(monkeypatch):
    vaulted.remember({"a": SECRET})
    record = record_for(with_env(A=SECRET, B="info"))
    forget_vaulted_values(monkeypatch)
    live = with_env(record, C="new", B="info", A=SECRET)
    assert env_of(masked(live)) == {"C": "new", "B": "info", "A": "(hidden)"}
    assert env_of(masked(with_env(A="other"), live)) == {"A": "(hidden, changed)"}
    assert SECRET not in scrubbed(f"saw {SECRET}", live)


def test_a_finding_honours_the_record():
    live = pod("a", hostname="one", subdomain="two")
    live["metadata"]["annotations"] = {VAULTED: '{"version": 1, "fields": ["/spec/hostname"]}'}
    assert not may_show(live, ("spec", "hostname"))
    assert may_show(live, ("spec", "subdomain"))


@pytest.mark.parametrize(("given", "stays"), [({}, True), ({"A": "old"}, True), ({"A": "new"}, False)])
def test_a_field_stays_on_record_until_it_gets_another_value(given, stays):
    record = '{"version": 1, "fields": ["/spec/containers/name=app/env/name=A/value"]}'
    assert record_for(with_env(**given), with_env(record, A="old")) == (record if stays else "")


def test_the_record_does_not_spell_out_a_vaulted_key():
    vaulted.remember({"a": "x7Kq92mf"})
    assert json.loads(record_for(config_map("a", x7Kq92mf="x7Kq92mf")))["fields"] == ["/data/*"]


@pytest.mark.parametrize("record", ["?", "[]", '{"version": 2, "fields": []}', '{"version": 1, "fields": [1]}'])
def test_a_record_that_cannot_be_read_hides_everything(record):
    assert masked(config_map("a", metadata={"annotations": {VAULTED: record}}, a="b"))["data"] == {"a": "(hidden)"}


@pytest.mark.parametrize("before", range(4))
def test_a_value_is_found_wherever_it_starts(before):
    vaulted.values.add("q7.Zx!")
    assert scrubbed("-" * before + "q7.Zx!") == "-" * before + "(hidden)"


def test_a_short_value_counts_only_as_a_whole_word():
    vaulted.values.update(["4711", "^47"])
    assert scrubbed("4711, 47110 a4711 ^47") == "(hidden), 47110 a4711 (hidden)"


def test_a_search_follows_what_is_learnt_and_forgotten_after_an_earlier_one():
    text = "Swordfish x7Kq92mf"
    vaulted.values.add("Swordfish")
    assert scrubbed(text) == "(hidden) x7Kq92mf"
    vaulted.keep_to({})
    vaulted.values.add("x7Kq92mf")
    assert scrubbed(text) == "Swordfish (hidden)"


def test_a_change_that_was_described_before_hides_what_is_learnt_later():
    change = Change(Manifest(config_map("a", a="x7Kq92mf"), "test"), deleting=False)
    assert proposal_of(change, "bulwark").change.fields[0].new == "x7Kq92mf"
    vaulted.values.add("x7Kq92mf")
    assert proposal_of(change, "bulwark").change.fields[0].new == "(hidden)"
