"""Shards whose history changes, and indices that stop for a while."""

import json

import pytest

from benchmarks import synthetic
from benchmarks.cluster import shrink
from indexer import Searcher
from indexer.engine.source.changes import read_changes
from indexer.engine.source.indices import View, user_indices
from indexer.engine.store.addresses import Span
from tests.system import REEFS, TEXT


def assert_all_tagged(system, index, documents):
    status = system.status(index)
    assert (status.documents, status.tagged, status.pending) == (documents, documents, 0)


def test_every_document_of_a_shrunk_index_is_tagged(system):
    index, small = system.create(520, shards=3), system.name()
    shrink(system.client, index, small)
    view = View(system.state.engine, [small], [])
    (shard,) = user_indices(system.state.engine, small)[0].shards
    for size in 1, 7:
        ids, span = [], Span(-1, 30)
        while span.length:
            changes = read_changes(view, shard, span, size)
            ids += [sighting.address.id for sighting in changes.sightings]
            span = span._replace(after=changes.reached)
        assert len(ids) == len(set(ids)) == 3 * 31
    system.enrol(small)
    assert_all_tagged(system, small, 520)
    assert system.state.enrolment(small).audits_asked == 0


@pytest.mark.parametrize("operation", ["shrink", "split", "clone"])
def test_an_alias_is_followed_to_a_resized_index(system, operation):
    alias, new = system.name(), system.name()
    old = system.create(30, shards=2, aliases={alias: {}})
    system.enrol(alias)
    if operation == "shrink":
        shrink(system.client, old, new)
    else:
        system.block(old)
        shards = {"index.number_of_shards": 4 if operation == "split" else 2}
        settings = shards | {"index.blocks.write": None, "index.number_of_replicas": 0}
        getattr(system.client.indices, operation)(index=old, target=new, settings=settings)
        system.client.cluster.health(index=new, wait_for_status="green")
    swap = [{"remove_index": {"index": old}}, {"add": {"index": new, "alias": alias}}]
    system.client.indices.update_aliases(actions=swap)
    system.write(alias, {"1": REEFS, "new": REEFS})
    system.wait(alias)
    assert_all_tagged(system, alias, 31)
    assert system.source(new, "1")["keyphrases"][0] == "coral bleaching"


@pytest.mark.parametrize("later_writes", [2, 60])
def test_a_snapshot_restored_over_the_index(system, snapshots, later_writes):
    """With many later writes, the sequence numbers pass the old cursor again unseen."""
    index = system.create(10)
    snapshot = snapshots.take(index)
    system.enrol(index)
    system.write(index, {str(n): synthetic.english(n + 100) for n in range(15)})
    system.wait(index)
    system.run("pause", index)
    snapshots.restore_over(snapshot, index)
    system.write(index, {"1": REEFS} | {f"new{n}": REEFS for n in range(later_writes)})
    assert system.status(index).pending == 10 + later_writes
    system.run("resume", index)
    system.wait(index)
    assert_all_tagged(system, index, 10 + later_writes)
    assert system.source(index, "1")["keyphrases"][0] == "coral bleaching"
    assert system.state.enrolment(index).audits_asked == 0
    system.eventually(lambda: system.records(index) == sorted(system.sources(index)))


def test_a_closed_index_is_named_and_stops_no_other(system):
    alias = system.name()
    recent = {"filter": {"range": {"year": {"gte": 2000}}}}
    closed, other = (system.create(5, aliases={alias: recent}) for _ in range(2))
    system.enrol(alias)
    system.client.indices.close(index=closed)
    system.write(other, {"old": TEXT | {"year": 1990}, "new": TEXT})
    system.eventually(lambda: "keyphrases" in system.source(other, "new"))
    system.run("rebuild", alias)
    assert f"{closed} is closed" in system.problems(alias)
    assert Searcher(alias, state=system.state).search().total == 6
    assert "keyphrases" not in system.source(other, "old")
    system.run("status", alias, "--wait", 1, status=1)
    system.client.indices.open(index=closed)
    system.write(closed, {"new": TEXT})
    system.wait(alias)
    assert_all_tagged(system, alias, 12)
    assert len(system.records(alias)) == 12


def test_rollover_with_the_same_id_and_a_read_only_elder(system):
    alias = system.name()
    old = system.create({"1": TEXT}, f"{alias}-000001", aliases={alias: {"is_write_index": True}})
    system.enrol(alias)
    new = system.client.indices.rollover(alias=alias)["new_index"]
    other = synthetic.english(2, "farming")
    system.write(alias, {"1": other})
    system.wait(alias)
    assert (system.theirs(old), system.theirs(new)) == ({"1": TEXT}, {"1": other})
    system.run("pause", alias)
    system.write(old, {"late": TEXT})
    system.block(old)
    system.write(alias, {str(n): synthetic.english(n) for n in range(2, 12)})
    system.run("resume", alias)
    system.wait(alias, skips_troubled=True)
    assert all(source["keyphrases"] for source in system.sources(new).values())
    assert f"{old} is read-only" in system.problems(alias)
    assert system.status(alias).state == "waiting"
    system.run("status", alias, "--wait", 1, status=1)
    system.block(old, False)
    system.wait(alias)
    assert_all_tagged(system, alias, 13)


@pytest.mark.parametrize("prepares", [True, False])
def test_reindex_and_swap_reuses_the_analyses(system, prepares):
    alias = system.name()
    old = system.create(30, aliases={alias: {}})
    system.enrol(alias, method="full")
    system.run("curate", "block", alias, "heat pump")
    system.wait(alias)
    analysed = system.status(alias).totals["analysed"]
    new = system.create(0, **json.loads(system.run("template", alias).stdout)["template"])
    system.client.reindex(source={"index": old}, dest={"index": new}, refresh=True)
    system.write(new, {"0": synthetic.english(0)})
    if prepares:
        system.run("prepare", alias, new)
        system.wait(alias)
        assert all(source["keyword_facets"] for source in system.sources(new).values())
    swap = [{"remove": {"index": old, "alias": alias}}, {"add": {"index": new, "alias": alias}}]
    system.client.indices.update_aliases(actions=swap)
    system.wait(alias)
    system.eventually(lambda: len(system.records(alias)) == 30)
    assert system.status(alias).totals["analysed"] == analysed
    assert not any("heat pump" in source["keyphrases"] for source in system.sources(alias).values())
    system.run("remove", alias, "--yes")
    assert system.sources(old) == system.sources(new) == system.theirs(new)


@pytest.mark.parametrize("trouble", ["index.blocks.read_only", "index.blocks.read", "no shard"])
def test_no_kind_of_trouble_in_one_index_stops_another(system, trouble):
    alias = system.name()
    ailing, other = (system.create(5, aliases={alias: {}}) for _ in range(2))
    system.enrol(alias)
    system.run("pause", alias)
    system.write(ailing, {"late": REEFS})
    setting, value = trouble, True
    if trouble == "no shard":
        setting, value = "index.routing.allocation.require._name", "no such node"
        ailing = system.name()
        body = {"settings": {setting: value, "number_of_replicas": 0}, "aliases": {alias: {}}}
        system.client.indices.create(index=ailing, wait_for_active_shards=0, **body)
    system.client.indices.put_settings(index=ailing, settings={setting: value})
    try:
        system.client.delete(index=other, id="1")
        system.write(other, {"new": REEFS})
        system.run("resume", alias)
        system.eventually(lambda: "keyphrases" in system.source(other, "new"))
        system.eventually(lambda: system.records(alias).count("1") == 1)
        system.eventually(lambda: ailing in system.problems(alias))
        system.run("status", alias, "--wait", 1, status=1)
    finally:
        system.client.indices.put_settings(index=ailing, settings={setting: None})
    system.wait(alias)
    assert_all_tagged(system, alias, 11)
