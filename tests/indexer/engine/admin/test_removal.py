import contextlib
import re
from dataclasses import replace

import pytest
from elasticsearch import ApiError

from benchmarks import synthetic
from indexer import exact_json
from indexer.engine.admin import setup
from indexer.engine.source.indices import user_indices
from indexer.engine.store.addresses import Address, Sighting
from indexer.engine.store.jobs import Step
from indexer.engine.sync.documents import sync
from indexer.engine.sync.stripping import strip
from indexer.engine.sync.targets import Target
from indexer.errors import KpindexError
from tests.proxy import proxy
from tests.system import OURS, TEXT, System


def tagged_without_workers(system, index, *flags):
    system.run("setup", index, "--method", "fast", *flags)
    for found in user_indices(system.state.engine, index):
        ids = system.sources(found.name)
        sightings = [Sighting(Address(found.name, found.uuid, id)) for id in ids]
        assert len(sync(system.corpus(index), sightings, Step.WRITE).written) == len(ids)
    return index


@pytest.mark.parametrize("obstacle", ["read-only", "closed"])
def test_remove_checks_every_index_before_it_changes_any(unattended, obstacle):
    system, alias = unattended, unattended.name()
    first, second = (system.create(3, aliases={alias: {}}) for _ in range(2))
    tagged_without_workers(system, alias)
    ours, tagged = system.our_indices(), system.sources(first)
    system.block(second) if obstacle == "read-only" else system.client.indices.close(index=second)
    with pytest.raises(KpindexError, match=f"nothing was removed: {second} is {obstacle}"):
        system.run("remove", alias, "--yes")
    assert (system.our_indices(), system.sources(first)) == (ours, tagged)
    assert system.state.enrolment(alias).is_active
    system.run("remove", alias, "--yes", "--keep-tags")
    assert (system.our_indices(), system.sources(first)) == ([], tagged)


def test_remove_can_be_run_again_wherever_it_was_cut_off(unattended, servers, monkeypatch):
    monkeypatch.setattr(setup, "store_models", lambda *_: None)  # 40 MB each time
    index, countdown = unattended.create(3), [0]
    before = unattended.sources(index)

    def refuse_one_change(path, _):
        is_change = re.search(r"-v1\?|require_alias|_aliases|_mapping|_bulk.*pipeline", path)
        countdown[0] -= bool(is_change)
        return (500, {"error": "refused"}) if is_change and countdown[0] == 0 else None

    with proxy(servers, refuse_one_change) as (connection, _):
        system = System(replace(unattended.connection, url=connection.url))
        for failing in range(1, 30):
            tagged_without_workers(unattended, index)
            countdown[0] = failing
            with contextlib.suppress(ApiError):
                system.run("remove", index, "--yes")
                break
            system.run("remove", index, "--yes")
            assert (unattended.our_indices(), unattended.sources(index)) == ([], before)
            assert unattended.definition(index)[index]["aliases"] == {}
    assert 7 < failing < 29


def test_remove_never_respells_a_number(unattended):
    system, pipeline = unattended, unattended.name()
    system.client.ingest.put_pipeline(id=pipeline, processors=[{"set": {"field": "a", "value": 1}}])
    index = tagged_without_workers(
        system, system.create({"1": TEXT | exact_json.loads('{"p":1.10}')})
    )
    system.client.indices.put_settings(index=index, settings={"final_pipeline": pipeline})
    with pytest.raises(KpindexError, match=r"nothing was removed.*respell"):
        system.run("remove", index, "--yes")
    system.client.indices.put_settings(index=index, settings={"final_pipeline": None})
    system.run("remove", index, "--yes")
    assert system.source(index, "1").keys() == {*TEXT, "p"}
    assert "1.10" in system.spelled(index, "1")
    system.client.ingest.delete_pipeline(id=pipeline)


def test_beside_semantic_text_remove_uses_no_script_and_indexes_nothing(unattended, servers):
    index = tagged_without_workers(unattended, unattended.create(2))
    described = unattended.client.indices.get(index=index, flat_settings=True).body
    described[index]["mappings"]["properties"]["body"]["fields"]["ai"] = {"type": "semantic_text"}

    def answer(path, _):
        return (200, described) if path.startswith(f"/{index}?") else None

    with proxy(servers, answer) as (connection, seen):
        system = System(replace(unattended.connection, url=connection.url))
        engine, enrolment = system.state.engine, system.state.enrolment(index)
        target = Target(user_indices(engine, index)[0], index)
        assert len([*strip(engine, enrolment, target, [unattended.address(index, "1")])]) == 1
    assert unattended.source(index, "1") == synthetic.english(1) | dict.fromkeys(OURS)
    assert not any(b'"script"' in exchange.body for exchange in seen)
