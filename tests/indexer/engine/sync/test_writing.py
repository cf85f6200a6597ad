from dataclasses import replace

import pytest

from benchmarks import synthetic
from indexer import exact_json
from indexer.engine.client.dialect import connect
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.jobs import Step
from indexer.engine.sync.documents import sync
from indexer.engine.sync.reading import revision_of
from indexer.engine.sync.targets import IndexTroubleError, open_target
from indexer.engine.sync.writing import Change, Result, write_in_place
from indexer.errors import KpindexError
from tests.proxy import proxy
from tests.system import REEFS, TEXT, System

SPELLED = '"release":1.10,"price":19.90,"mass":1e3,"small":0.0001,"long":0.12345678901234567890123'
PRICED = TEXT | exact_json.loads(f"{{{SPELLED}}}")


def with_pipeline(system):
    name = system.name()
    system.client.ingest.put_pipeline(
        id=name, processors=[{"append": {"field": "runs", "value": "x"}}]
    )
    return name


def test_numbers_keep_their_spelling_through_tagging_retagging_and_remove(system):
    index = system.create(0, mappings={"properties": {"release": {"type": "keyword"}}})
    system.write(index, {"1": PRICED, "2": TEXT | {"price": 0.1, "big": 2**62 + 1}})
    system.client.indices.put_settings(
        index=index, settings={"default_pipeline": with_pipeline(system)}
    )
    sent = [system.spelled(index, id) for id in "12"]
    assert SPELLED in sent[0]
    for command in ("setup", "--method", "fast"), ("setup", "--top", 2), ("remove", "--yes"):
        system.run(command[0], index, *command[1:])
        if command[0] == "setup":
            system.wait(index)
            assert system.status(index).tagged == 2
        assert [system.spelled(index, id) for id in "12"] == sent
        assert system.hits(index, {"term": {"release": "1.10"}}) == 1
    assert system.source(index, "1").keys() == PRICED.keys()


def test_a_tagged_document_that_gains_such_a_number_gets_new_tags(system):
    index = system.enrol(system.create(3))
    system.write(index, {"1": system.source(index, "1") | PRICED | REEFS})
    system.wait(index)
    assert system.source(index, "1")["keyphrases"][0] == "coral bleaching"
    assert SPELLED in system.spelled(index, "1")


def test_where_no_write_is_safe_the_document_is_left_and_listed(system):
    index = system.create({"priced": PRICED, "plain": TEXT})
    system.client.indices.put_settings(
        index=index, settings={"final_pipeline": with_pipeline(system)}
    )
    system.enrol(index)
    system.write(index, {"piped": PRICED, "foreign": TEXT | {"kpindex": {"mine": 1}}})
    system.write(index, {"versioned": TEXT}, version=1_700_000_000, version_type="external")
    said = system.run("status", index, "--wait", 100, status=1)
    assert "3 documents could not be tagged" in said.stderr
    assert {it.id for it in system.status(index).failures} == {"priced", "foreign", "versioned"}
    assert system.source(index, "priced") == PRICED
    assert system.source(index, "piped")["runs"] == ["x"]
    system.write(index, {"priced": TEXT, "foreign": TEXT})
    system.client.delete(index=index, id="versioned")
    system.run("status", index, "--wait", 100)


def test_a_user_who_is_shown_only_some_fields_never_writes_a_whole_document(unattended, servers):
    """Both engines refuse such a user's updates, and would take their whole documents."""
    index = unattended.create({"1": PRICED})
    unattended.run("setup", index, "--method", "fast")
    sighting = Sighting(unattended.address(index, "1"))
    refusal = {"status": 400, "error": {"type": "security_exception", "reason": "field security"}}

    def answer(path, body):
        is_update = "_bulk" in path and body.startswith(b'{"update"')
        return (200, {"items": [{"update": refusal}]}) if is_update else None

    with proxy(servers, answer) as (connection, _):
        limited = System(replace(unattended.connection, url=connection.url))
        outcome = sync(limited.corpus(index), [sighting], Step.WRITE)
        assert (len(outcome.held), outcome.failures, unattended.versions(index)) == (1, 0, {"1": 1})
        sync(unattended.corpus(index), [sighting], Step.WRITE)
        with pytest.raises(KpindexError, match=r"nothing was removed.*refuses updates"):
            limited.run("remove", index, "--yes")
        with pytest.raises(KpindexError, match=r"refuses updates.*--into"):
            limited.run("setup", unattended.create(1))
    assert unattended.versions(index) == {"1": 2}


def pending_change(system, index):
    system.write(index, {"1": TEXT})
    address = system.address(index, "1")
    revision = revision_of(system.client.get(index=index, id="1").body)
    target = open_target(system.state.engine, system.state.enrolment(index), address.uuid)
    return target, [Change(address, revision, {"keyphrases": ["late"]})]


@pytest.mark.parametrize("meanwhile", ["write", "delete the index"])
def test_whatever_comes_between_our_read_and_our_write_wins(unattended, servers, meanwhile):
    index = unattended.create(1)
    unattended.run("setup", index, "--method", "fast")
    target, changes = pending_change(unattended, index)

    def interfere(path, _):
        if "_bulk" in path and meanwhile == "write":
            unattended.write(index, {"1": REEFS})
        elif "_bulk" in path:
            unattended.client.indices.delete(index=index)

    with proxy(servers, interfere) as (connection, _):
        results = write_in_place(connect(connection), target, changes)
        if meanwhile == "write":
            assert [written.result for written in results] == [Result.CONFLICT]
            assert unattended.source(index, "1") == REEFS
        else:
            with pytest.raises(IndexTroubleError):
                list(results)
            assert not unattended.client.indices.exists(index=index)


@pytest.mark.parametrize("kind", ["default_pipeline", "final_pipeline"])
def test_routing_and_pipelines_through_setup_and_remove(system, kind):
    pipeline = system.name()
    system.client.ingest.put_pipeline(
        id=pipeline, processors=[{"append": {"field": "runs", "value": ["x"]}}]
    )
    index = system.create(
        0, shards=3, settings={kind: pipeline}, mappings={"_routing": {"required": True}}
    )
    for n in range(6):
        system.write(index, {str(n): synthetic.english(n)}, routing=f"tenant-{n}")
    before, aliases = system.sources(index), system.client.indices.get_alias(index=index).body
    system.enrol(index)
    assert (system.theirs(index), system.status(index).tagged) == (before, 6)
    with pytest.raises(KpindexError, match="nothing was removed"):
        system.run("remove", index, input="n\n")
    assert "stay mapped" in system.run("remove", index, input="y\n").stderr
    assert system.sources(index) == before
    assert system.client.indices.get_alias(index=index).body == aliases
    system.enrol(index)
    system.run("remove", index, "--yes", "--keep-tags")
    assert all(source["keyphrases"] for source in system.sources(index).values())
    system.client.indices.delete(index=index)
    system.client.ingest.delete_pipeline(id=pipeline)
