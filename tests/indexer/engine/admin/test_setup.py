import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import click
import pytest
from elasticsearch import ApiError

from indexer.engine.admin import setup
from indexer.engine.store.state import ENROLMENT
from indexer.errors import KpindexError
from tests.proxy import elasticsearch, proxy
from tests.system import TEXT, System

FILTERED = {"_source": {"excludes": ["secret"]}}


@pytest.mark.parametrize(
    ("mappings", "document", "meta", "flags", "cause"),
    [
        ({"_source": {"enabled": False}}, TEXT, {}, [], "_source disabled"),
        (FILTERED, TEXT, {}, [], "filters _source.*--into"),
        ({}, TEXT | {"keyphrases": ["mine"]}, {}, [], "not ours.*--keyphrases-field"),
        ({"dynamic": False}, TEXT | {"keyword_facets": "mine"}, {}, [], "not ours"),
        ({}, TEXT, {}, ["--fields", "title,abstract"], "no usable field abstract.*body"),
        ({}, TEXT, {}, ["--fields", "year"], "no usable field year"),
        ({}, TEXT, {}, ["--labels", "keyphrases"], "both read and written"),
        ({}, TEXT, {}, ["--schedule", "sometimes"], "not an interval"),
        ({}, TEXT, {"version": 1_700_000_000, "version_type": "external"}, [], "external.*--into"),
    ],
)
def test_setup_refuses_and_changes_nothing(system, mappings, document, meta, flags, cause):
    index = system.create(0, mappings=mappings)
    system.write(index, {"1": document}, **meta)
    before = system.definition(index)
    with pytest.raises(KpindexError, match=cause):
        system.run("setup", index, *flags)
    assert system.definition(index) == before
    assert not system.state.get(ENROLMENT, index)


def test_dry_run_changes_nothing(system):
    index = system.create(5)
    before = system.definition(index)
    said = system.run("setup", index, "--dry-run", "--method", "fast").stderr
    assert "MB of disk" in said
    assert "_delete_by_query" in said
    assert system.definition(index) == before
    assert not system.state.get(ENROLMENT, index)


@pytest.mark.parametrize("into", [False, True])
def test_a_setup_that_fails_at_any_request_leaves_nothing_behind(
    unattended, servers, monkeypatch, into
):
    monkeypatch.setattr(setup, "store_models", lambda *_: None)  # 40 MB each time
    index = unattended.create(3)
    flags = ["--method", "fast", *(["--into", unattended.name()] if into else [])]
    before, countdown = unattended.definition(f"user-{unattended.connection.prefix}-*"), [0]

    def refuse_one_change(path, body):
        is_change = re.search(r"-v1$|/_doc/.*require_alias|_aliases|_mapping|/user-[^/]*\d$", path)
        countdown[0] -= bool(is_change and body)
        return (400, {"error": "refused"}) if is_change and body and countdown[0] == 0 else None

    with proxy(servers, refuse_one_change) as (connection, _):
        system = System(replace(unattended.connection, url=connection.url))
        for failing in range(1, 30):
            countdown[0] = failing
            try:
                system.run("setup", index, *flags)
                break
            except ApiError:
                assert unattended.our_indices() == []
                now = unattended.definition(f"user-{unattended.connection.prefix}-*")
                assert (now.keys(), now[index]["aliases"]) == (before.keys(), {})
    assert 7 < failing < 29


def test_ctrl_c_during_setup_leaves_nothing_behind(unattended, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(setup, "set_write_alias", interrupt)
    index = unattended.create(3)
    before = unattended.definition(index)
    with pytest.raises(click.Abort):
        unattended.run("setup", index)
    assert (unattended.our_indices(), unattended.definition(index)) == ([], before)


def test_a_setup_that_was_killed_is_cleared_by_remove(unattended, monkeypatch):
    index = unattended.create(3)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(setup, "admit", lambda *_: 1 / 0)
        patch.setattr(setup, "_undo", lambda *_: None)
        unattended.run("setup", index, "--method", "fast")
    with pytest.raises(KpindexError, match="half set up"):
        unattended.run("setup", index)
    unattended.run("remove", index, "--yes")
    assert (unattended.our_indices(), unattended.definition(index)[index]["aliases"]) == ([], {})


def test_first_setups_at_once_all_succeed(unattended, kpindex):
    indices, env = [unattended.create(3) for _ in range(3)], unattended.connection.environment()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda index: kpindex("setup", index, "--method", "fast", env=env), indices))
    assert [it.source for it in unattended.state.enrolments() if it.is_active] == indices


def test_privileges_on_an_alias_alone_are_not_enough(unattended, servers):
    alias = unattended.name()
    index = unattended.create(1, aliases={alias: {}})

    def answer(path, body):
        if "_has_privileges" not in path:
            return elasticsearch("8.19.0")(path, body)
        asked = json.loads(body)["index"]
        granted = {
            it["names"][0]: dict.fromkeys(it["privileges"], not it["names"][0].startswith(index))
            for it in asked
        }
        return 200, {"cluster": {"monitor": False}, "index": granted}

    with proxy(servers, answer) as (connection, _):
        system = System(replace(unattended.connection, url=connection.url))
        with pytest.raises(KpindexError, match=f"monitor on the cluster.*manage on {index}"):
            system.run("setup", alias)


def test_serverless_is_refused_by_name(servers):
    info = 200, {"version": {"number": "8.11.0", "build_flavor": "serverless"}}
    with (
        proxy(servers, lambda path, _: info if path == "/" else None) as (connection, _),
        pytest.raises(KpindexError, match="Serverless cannot be enrolled"),
    ):
        System(connection).run("setup", "docs")


@pytest.mark.parametrize("answers", ["rightly", "wrongly", "with an error"])
def test_native_knn_is_chosen_only_if_it_gives_the_right_neighbours(unattended, servers, answers):
    """The proxy stands in for the kNN plugin, which this engine may lack."""
    records = {}

    def answer(path, body):
        if b"knn_vector" in body or b"dense_vector" in body:
            plain = json.loads(body)
            del plain["mappings"]["properties"]["dense"]
            plain["settings"].pop("knn", None)
            return 200, unattended.client.indices.create(index=path[1:], **plain).body
        if "_bulk" in path and b'"dense"' in body:
            records.update(
                {it["address"][2]: it for it in map(json.loads, body.splitlines()[1::2])}
            )
        if "_msearch" not in path:
            return None
        names = {"rightly": ["nearest", "second"], "wrongly": ["nearest", "far"]}.get(answers, [])
        hits = [{"fields": {"analysis": [records[name]["analysis"]]}} for name in names]
        found = {"hits": {"hits": hits}} if names else {"error": {"type": "x", "reason": "y"}}
        return 200, {"responses": [{"hits": {"hits": []}}, found]}

    index = unattended.create(2)
    with proxy(servers, answer) as (connection, _):
        System(replace(unattended.connection, url=connection.url)).run("setup", index)
    assert unattended.state.enrolment(index).native_knn == (answers == "rightly")
    assert unattended.records(index) == []
