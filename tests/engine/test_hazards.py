import json
from decimal import Decimal

import pytest

from benchmarks import synthetic
from indexer.engine.source.safety import user_indices
from indexer.engine.store.enrolment import Address
from indexer.engine.store.state import ANY
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.writing import read_current, write_tags
from indexer.errors import FormatError, KpindexError

TEXT = synthetic.english(1)
FILTERED = {"_source": {"excludes": ["secret"]}}


def definition(system, index):
    return system.client.indices.get(index=index).body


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
    before = definition(system, index)
    with pytest.raises(KpindexError, match=cause):
        system.run("setup", index, *flags)
    assert definition(system, index) == before
    assert not system.state.get("enrolment", index)


def test_dry_run_changes_nothing(system):
    index = system.create(5)
    before = definition(system, index)
    said = system.run("setup", index, "--dry-run", "--method", "fast").stderr
    assert "MB of disk" in said
    assert "_delete_by_query" in said
    assert definition(system, index) == before
    assert not system.state.get("enrolment", index)


def test_other_field_names_and_a_strict_mapping(system):
    properties = {name: {"type": "text"} for name in ("title", "body", "keyphrases")}
    document = {"title": TEXT["title"], "body": TEXT["body"], "keyphrases": "mine"}
    index = system.create({"1": document}, mappings={"dynamic": "strict", "properties": properties})
    system.enrol(index, "--keyphrases-field", "auto_tags")
    source = system.sources(index)["1"]
    assert source["keyphrases"] == "mine"
    assert TEXT["keywords"][0] in source["auto_tags"]


def test_documents_that_an_update_would_alter_are_left_and_listed(system):
    index = system.enrol(system.create(3))
    exact = TEXT | {"price": Decimal("0.12345678901234567890123")}
    system.write(index, {"decimal": exact, "theirs": TEXT | {"keyphrases": ["mine"]}})
    system.write(index, {"plain": TEXT | {"price": 0.1, "big": 2**62 + 1}})
    system.write(index, {"versioned": TEXT}, version=1_700_000_000, version_type="external")
    system.wait(index)
    sources = system.sources(index)
    assert (sources["decimal"], sources["versioned"]) == (exact, TEXT)
    assert sources["theirs"]["keyphrases"] == ["mine"]
    assert (sources["plain"]["big"], bool(sources["plain"]["keyphrases"])) == (2**62 + 1, True)
    assert {f["id"] for f in system.status(index).failures} == {"decimal", "theirs", "versioned"}
    system.write(index, {"decimal": TEXT})
    system.wait(index)
    assert system.status(index).failed == 2


def test_into_keeps_a_copy_and_never_touches_the_source(system):
    exact = TEXT | {"price": Decimal("0.12345678901234567890123")}
    index, copy = (
        system.create({"1": exact, "2": TEXT, "3": TEXT}, mappings=FILTERED),
        system.name(),
    )
    before = definition(system, index)
    with pytest.raises(KpindexError, match="not our copy"):
        system.run("setup", index, "--into", system.create(1))
    system.enrol(index, "--into", copy)
    system.write(index, {"2": TEXT | {"year": 1}})
    system.client.delete(index=index, id="3")
    system.wait(index)
    system.eventually(lambda: system.theirs(copy) == system.sources(index))
    assert all(source["keyphrases"] for source in system.sources(copy).values())
    assert (system.versions(index), definition(system, index)) == ({"1": 1, "2": 2}, before)
    assert [
        hit["id"]
        for hit in json.loads(system.run("search", index, "--similar", "1", "--json").stdout)
    ] == ["2"]
    system.run("remove", index, "--yes")
    assert not system.client.indices.exists(index=copy)


def test_filtered_alias_and_query(system):
    alias = system.name()
    index = system.create(40, aliases={alias: {"filter": {"range": {"year": {"gte": 2019}}}}})
    system.enrol(alias, "--query", '{"term": {"topic.keyword": "energy"}}')
    sources = system.sources(index)
    chosen = sorted(id for id, s in sources.items() if s["year"] >= 2019 and s["topic"] == "energy")
    assert chosen == sorted(id for id, source in sources.items() if "keyphrases" in source) != []
    system.client.update(index=index, id=chosen[0], doc={"year": 2000})
    system.eventually(lambda: system.records(alias) == chosen[1:])


def test_rollover_with_the_same_id_and_a_read_only_elder(system):
    alias = system.name()
    old = system.create({"1": TEXT}, f"{alias}-000001", aliases={alias: {"is_write_index": True}})
    system.enrol(alias)
    new = system.client.indices.rollover(alias=alias)["new_index"]
    other = synthetic.english(2, "farming")
    system.write(alias, {"1": other})
    system.wait(alias)
    assert (system.theirs(old), system.theirs(new)) == ({"1": TEXT}, {"1": other})
    assert other["keywords"][0] in system.sources(new)["1"]["keyphrases"]
    system.write(old, {"late": TEXT})
    system.client.indices.put_settings(index=old, settings={"index.blocks.write": True})
    system.write(alias, {str(n): synthetic.english(n) for n in range(2, 12)})
    system.wait(alias)
    assert all(
        source["keyword_facets"] for source in system.sources(new).values() if source != other
    )


def test_data_stream(system):
    name = system.name()
    system.client.indices.put_index_template(name=name, index_patterns=[name], data_stream={})
    stamped = TEXT | {"@timestamp": "2026-01-01"}
    system.write(name, {"1": stamped}, _op_type="create")
    system.enrol(name)
    system.client.indices.rollover(alias=name)
    system.write(name, {"2": stamped}, _op_type="create")
    system.wait(name)
    assert [bool(source["keyphrases"]) for source in system.sources(name).values()] == [True, True]
    system.run("remove", name, "--yes")
    assert system.sources(name) == {"1": stamped, "2": stamped}
    system.client.indices.delete_data_stream(name=name)
    system.client.indices.delete_index_template(name=name)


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


def test_remove_never_rounds_a_decimal(system):
    pipeline = system.name()
    system.client.ingest.put_pipeline(id=pipeline, processors=[{"set": {"field": "a", "value": 1}}])
    index = system.enrol(system.create(1, settings={"final_pipeline": pipeline}))
    price = Decimal("0.12345678901234567890123")
    system.client.indices.put_settings(index=index, settings={"final_pipeline": None})
    system.write(index, {"0": system.sources(index)["0"] | {"price": price}})
    system.client.indices.put_settings(index=index, settings={"final_pipeline": pipeline})
    with pytest.raises(KpindexError, match="would round"):
        system.run("remove", index, "--yes")
    system.client.indices.put_settings(index=index, settings={"final_pipeline": None})
    system.run("remove", index, "--yes")
    source = system.sources(index)["0"]
    assert (source["price"], "keyphrases" in source) == (price, False)
    system.client.ingest.delete_pipeline(id=pipeline)


def test_remove_resumes_and_leaves_nothing_of_ours(installation):
    with installation() as system:
        index = system.enrol(system.create(10))
        before = system.theirs(index)
        system.client.indices.put_settings(index=index, settings={"index.blocks.write": True})
        with pytest.raises(KpindexError, match="block"):
            system.run("remove", index, "--yes")
        system.client.indices.put_settings(index=index, settings={"index.blocks.write": None})
        system.run("remove", index, "--yes")
        assert system.sources(index) == before
        ours = f"{system.connection.prefix}-*"
        assert not system.client.indices.get(index=ours, expand_wildcards="all").body
        system.enrol(index)
        assert system.status(index).tagged == 10


def test_a_deleted_index_stays_deleted_and_a_namesake_starts_afresh(system):
    index = system.enrol(system.create(5))
    system.run("pause", index)
    engine, corpus = system.state.engine, IndexCorpus(system.state, system.state.enrolment(index))
    address = Address(index, user_indices(engine, index)[0].uuid, "1")

    def pending_write():
        system.write(index, {"1": TEXT})
        return [
            (*read_current(engine, corpus.enrolment, [address]), *corpus.records.get([address]))
        ]

    write_tags(corpus, pending_write())  # now its checks of the index are cached
    late = pending_write()
    system.client.indices.delete(index=index)
    assert write_tags(corpus, late)[0][1]["status"] == 404
    assert not system.client.indices.exists(index=index)
    system.run("resume", index)
    system.eventually(lambda: not system.records(index))
    system.create({"other": TEXT}, index)
    system.wait(index)
    assert system.sources(index)["other"]["keyphrases"]


def test_an_unsafe_index_that_joins_later_is_reported_and_untouched(system):
    alias = system.name()
    system.create(3, aliases={alias: {}})
    system.enrol(alias)
    unsafe = system.create(3, mappings=FILTERED, aliases={alias: {}})
    system.eventually(lambda: "filters _source" in str(system.status(alias).problems))
    assert set(system.versions(unsafe).values()) == {1}


def test_two_enrolments_cannot_fight_over_an_index(system):
    alias = system.name()
    system.enrol(system.create(3, aliases={alias: {}}))
    with pytest.raises(KpindexError, match="another enrolment"):
        system.run("setup", alias)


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


def test_a_newer_format_is_refused(installation):
    with installation(watcher=False, workers=False) as system:
        system.state.create()
        system.state.put("enrolment", "future", {}, ANY, format=2)
        with pytest.raises(FormatError, match="upgrade"):
            system.run("status", "future")
