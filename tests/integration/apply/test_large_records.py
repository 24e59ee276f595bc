"""Records that outgrow one ConfigMap. Most tests shrink the ConfigMap, so that a few members need several."""

import json
import random
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count, product
from pathlib import Path

import pytest

from ansible_collections.bulwark.k8s.plugins.module_utils.apply.apply_sets import apply_set, record_storage
from ansible_collections.bulwark.k8s.plugins.module_utils.apply.apply_sets.inventory import Inventory, Member
from ansible_collections.bulwark.k8s.plugins.module_utils.apply.apply_sets.record_storage import RecordError
from ansible_collections.bulwark.k8s.plugins.module_utils.base.errors import BulwarkError
from ansible_collections.bulwark.k8s.plugins.module_utils.base.objects import Identity
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.api import Api
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.connection import Connection
from ansible_collections.bulwark.k8s.plugins.module_utils.cluster.store import Store
from ansible_collections.bulwark.k8s.plugins.module_utils.commands.plan import PlanOptions, plan
from ansible_collections.bulwark.k8s.plugins.module_utils.run.caller import Caller
from tests.lab.loops import PATIENCE
from tests.lab.proxy import forward, request_type, through
from tests.support.applying import apply_in_process, audit_in_process
from tests.support.builders import config_map, resource

OF_0_2_0 = Path(__file__).with_name("record-0.2.0.json").read_text()
"""As that release wrote it to a cluster."""
RBAC = "rbac.authorization.k8s.io"


class KilledError(Exception):
    pass


class SteppingApi(Api):
    """It calls a function with the number of each request, before it makes that."""

    def __init__(self, connection, before):
        super().__init__(connection)
        self._before, self._numbers = before, count()

    def request(self, *arguments, **keywords):
        self._before(next(self._numbers))
        return super().request(*arguments, **keywords)


def at_request(number, action):
    return lambda current: action() if current == number else None


def kill():
    raise KilledError


def members(seed, number=16, name_bits=96):
    chance = random.Random(seed)

    def member():
        name, uid = f"tenant-{chance.getrandbits(name_bits):x}", str(uuid.UUID(int=chance.getrandbits(128)))
        identity = Identity("networking.k8s.io/v1", "NetworkPolicy", f"team-{chance.getrandbits(32):x}", name)
        return Member(identity, uid, source="path manifests", file=f"manifests/{name}.yaml", was_created=True)

    return {one.identity.key: one for one in (member() for _ in range(number))}


@pytest.fixture(autouse=True)
def _leave_no_record(lab, namespace):
    """Other tests' prunes would read it."""
    yield
    lab.kubectl("delete", "--raw", f"/api/v1/namespaces/{namespace}/configmaps")


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(record_storage, "_MOST_BYTES", 700)


@pytest.fixture
def direct(lab):
    return {"kubeconfig": str(lab.kubeconfig)}


@pytest.fixture
def opened(direct, namespace):
    def opened(before=lambda number: None, name="shop", **connection):
        record = Inventory(Store(SteppingApi(Connection(direct | connection), before), "bulwark"), namespace, name)
        record.load()
        return record

    return opened


@pytest.fixture
def stored(lab, namespace):
    """The data of the records' ConfigMaps, by their names."""

    def stored():
        items = lab.get("configmaps", "-n", namespace, "-l", "app.kubernetes.io/managed-by") or {"items": []}
        return {one["metadata"]["name"]: one["data"] for one in items["items"]}

    return stored


@pytest.fixture
def source(namespace):
    return [config_map(key[-1], namespace) for key in members(0, 14)]


@pytest.fixture
def in_set(namespace):
    return {"apply_set": "shop", "apply_set_namespace": namespace}


def test_a_record_of_0_2_0_opens_whole_and_is_the_same_after_growing_and_shrinking(
    lab, small, opened, stored, namespace
):
    lab.create_many([config_map("bulwark-set-shop", namespace, **{"members.json": OF_0_2_0})])
    old = opened().members
    assert [member.as_dict() for member in old.values()] == json.loads(OF_0_2_0)["members"]
    opened().save(old | members(1))
    assert opened().members == old | members(1)
    # 0.2.0 refuses any version but 1.
    assert json.loads(stored()["bulwark-set-shop"]["members.json"])["version"] == 2
    opened().save(old)
    assert stored() == {"bulwark-set-shop": {"members.json": OF_0_2_0}}


def test_the_largest_set_of_0_2_0_needs_no_further_config_map(opened, stored):
    opened().save(members(1, 7_000))
    assert list(stored()) == ["bulwark-set-shop"]


@pytest.mark.thorough
def test_a_record_holds_the_largest_set_with_every_member_renamed(opened):
    old, new = (members(seed, apply_set.MOST_MEMBERS, name_bits=400) for seed in (1, 2))
    opened().save(old | new)
    assert opened().members == old | new


@pytest.mark.parametrize("old", [{}, members(1, 1), members(1)], ids=["none", "plain", "in parts"])
def test_a_run_that_is_killed_at_any_point_leaves_the_old_or_the_new_record(small, opened, old):
    found = []
    for number in count(1):
        name = f"killed-at-{number}"
        opened(name=name).save(old)
        with suppress(KilledError):
            opened(at_request(number, kill), name).save(members(2))
            break
        found.append(opened(name=name).members)
        assert opened(name=name).exists == bool(found[-1])
        opened(name=name).save(members(3))
        assert opened(name=name).members == members(3)
    assert len(found) >= 4
    assert all(one in (old, members(2)) for one in found)


@pytest.mark.thorough
def test_of_two_saves_at_once_at_most_one_succeeds_and_the_record_is_whole(small, opened, monkeypatch):
    """The first pauses while the second begins, and ends while the second pauses."""
    monkeypatch.setattr(record_storage, "_MOST_BYTES", 1000)

    def race(first_pauses_at, second_pauses_at):
        name, outcomes = f"race-{first_pauses_at}-{second_pauses_at}", []
        second_has_paused, first_has_ended = threading.Event(), threading.Event()

        def save(seed, before):
            with suppress(RecordError):
                opened(before, name).save(members(seed))
                outcomes.append(members(seed))
            second_has_paused.set()

        def pause():
            second_has_paused.set()
            assert first_has_ended.wait(PATIENCE)

        def start_second():
            started.append(pool.submit(save, 3, at_request(second_pauses_at, pause)))
            assert second_has_paused.wait(PATIENCE)

        opened(name=name).save(members(1))
        started = []
        with ThreadPoolExecutor() as pool:
            save(2, at_request(first_pauses_at, start_second))
            first_has_ended.set()
            started[0].result()
        assert [opened(name=name).members] == (outcomes or [members(1)])

    # The requests read the head and its part, read the spare part, mark the head, and write the part and the head.
    for pauses in product(range(2, 6), range(2, 8)):
        race(*pauses)


def test_a_reader_that_a_save_overtakes_reads_the_new_record(small, opened):
    opened().save(members(1))
    assert opened(at_request(2, lambda: opened().save(members(2)))).members == members(2)


def test_the_rights_of_0_2_0_are_enough_and_spent_parts_do_not_pile_up(lab, small, opened, stored, namespace):
    rules = [{"apiGroups": [""], "resources": ["configmaps"], "verbs": ["get", "create", "patch"]}]
    binding = {"roleRef": {"apiGroup": RBAC, "kind": "Role", "name": "a"}}
    binding["subjects"] = [{"kind": "User", "name": "nobody"}]
    role = resource("Role", "a", namespace, f"{RBAC}/v1", rules=rules)
    lab.create_many([role, resource("RoleBinding", "a", namespace, f"{RBAC}/v1", **binding)])
    lab.await_right("nobody", "patch", "configmaps", namespace)
    for seed in range(4):
        opened(api_key=lab.tokens["nobody"]).save(members(seed))
    assert opened().members == members(3)
    assert sorted(stored()) == [*(f"bulwark-part-shop.{one}" for one in ("a1", "a2", "b1", "b2")), "bulwark-set-shop"]


def test_a_set_in_parts_is_audited_and_pruned_and_seen_by_other_sets(small, direct, opened, stored, source, in_set):
    apply_in_process(direct, source, **in_set)
    assert len(stored()) > 1
    (other,) = (one for one in opened(name="other").others() if one.identity == opened().identity)
    assert other.members == opened().members
    (orphan,) = audit_in_process(direct, source[1:], **in_set).verdict.findings
    assert orphan.resource == Identity.of(source[0])
    (pruned,) = apply_in_process(direct, source[1:], prune=True, **in_set).details["changes"]
    assert pruned["resource"] == Identity.of(source[0]).as_dict()
    assert opened().members.keys() == {Identity.of(one).key for one in source[1:]}


@pytest.mark.parametrize(("fault", "said"), [("DELETE", "its part .* is missing"), ("UPDATE", "from another save")])
def test_a_missing_or_stale_part_stops_the_run(lab, small, direct, opened, stored, namespace, in_set, fault, said):
    opened().save(members(1))
    stale = stored()["bulwark-part-shop.a1"]
    opened().save(members(2))
    with lab.session() as send:
        send(fault, config_map("bulwark-part-shop.b1", namespace, **stale))
    with pytest.raises(RecordError, match=said):
        apply_in_process(direct, [config_map("new", namespace)], prune=True, **in_set)


def test_a_part_that_the_results_will_need_is_refused_before_any_object_is_written(
    lab, service, namespace, in_set, monkeypatch
):
    """Without their UIDs, these members fit in the head."""
    monkeypatch.setattr(record_storage, "_MOST_BYTES", 1000)
    refusal = {"kind": "Status", "message": "exceeded quota"}
    service.routes["*"] = lambda asked: (
        asked.reply(refusal, 403) if b"bulwark-part" in asked.body else forward(lab, asked)
    )
    with pytest.raises(RecordError, match="exceeded quota"):
        apply_in_process(through(service, lab), [config_map(f"c{at}", namespace) for at in range(40)], **in_set)
    assert lab.get("configmap", "c0", "-n", namespace) is None


def test_a_record_that_unpacks_to_too_much_is_neither_read_nor_written(small, opened, monkeypatch):
    opened().save(members(1))
    monkeypatch.setattr(record_storage, "_MOST_UNPACKED", 1000)
    with pytest.raises(RecordError, match="cannot be unpacked"):
        opened()
    with pytest.raises(RecordError, match="split the set"):
        opened(name="other").save(members(1))


def test_a_plan_counts_the_members_too(source, in_set, monkeypatch, tmp_path):
    monkeypatch.setattr(apply_set, "MOST_MEMBERS", 2)
    with pytest.raises(BulwarkError, match="14 objects are too many"):
        plan(PlanOptions.of({"resources": source, **in_set}), Caller(), [], stem=tmp_path / "baseline")


def test_room_that_the_results_did_not_need_is_given_back(small, opened, stored):
    record = opened()
    record.save(members(1))
    record.make_room_for_results()
    record.save(members(1, number=1))
    assert list(stored()) == ["bulwark-set-shop"]


def test_the_parts_belong_to_the_head_and_so_go_with_it(lab, small, opened, namespace):
    opened().save(members(1))
    head, part = lab.get("configmap", "bulwark-set-shop", "bulwark-part-shop.a1", "-n", namespace)["items"]
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "name": "bulwark-set-shop", "uid": head["metadata"]["uid"]}
    assert part["metadata"]["ownerReferences"] == [owner]


@pytest.mark.parametrize("check_mode", [False, True])
def test_too_many_are_refused_before_any_dry_run(lab, direct, service, source, in_set, monkeypatch, check_mode):
    monkeypatch.setattr(apply_set, "MOST_MEMBERS", 2)
    for batch in (source[:2], source[2:4]):
        assert apply_in_process(direct, batch, **in_set).verdict.passed
    kinds = []
    service.routes["*"] = lambda handler: (kinds.append(request_type(handler)), forward(lab, handler))
    for batch, said in ((source[:3], "3 objects are too many"), (source[4:6], "2 objects and 4 orphans are too many")):
        with pytest.raises(BulwarkError, match=said):
            apply_in_process(through(service, lab), batch, check_mode=check_mode, **in_set)
    assert set(kinds) == {"read"}
