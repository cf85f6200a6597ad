import json
from dataclasses import replace

import pytest

from benchmarks import synthetic
from indexer import Tagger, exact_json
from indexer.engine.admin.copies import without_inference
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.jobs import Step
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.documents import sync
from indexer.errors import KpindexError
from tests.system import OURS, REEFS, TEXT


def test_an_index_gets_the_tags_that_files_get(system):
    index = system.enrol(system.create(60))
    sources = system.sources(index)
    for tagged in Tagger(method="fast").tag_many({"id": id, **s} for id, s in sources.items()):
        assert [t.lower() for t in sources[tagged.id]["keyphrases"][:3]] == [
            t.lower() for t in tagged.keyphrases[:3]
        ]


def test_nested_paths_arrays_and_odd_values(system):
    mapping = {"parts": {"type": "nested"}, "odd": {"type": "object", "enabled": False}}
    documents = {
        "nested": {"parts": [{"text": "Heat pumps. Heat pumps cut bills."}, {"text": None}]},
        "mixed": {"odd": [7, None, True, {"a": 1}, ["Soil moisture and soil moisture."]]},
        "surrogate": {"odd": "Coral \ud83d bleaching 🐠 שלום. Coral bleaching, coral bleaching."},
        "huge": {"odd": "Wind turbines age. " * 120_000},
        "none": {"other": 1},
    }
    index = system.create(documents, mappings={"properties": mapping})
    system.enrol(index, "--fields", "parts.text,odd")
    tags = {id: source["keyphrases"] for id, source in system.sources(index).items()}
    assert "heat pumps" in tags["nested"]
    assert "soil moisture" in tags["mixed"]
    assert "coral bleaching" in tags["surrogate"]
    assert tags["none"] == []
    assert system.theirs(index) == documents
    assert system.status(index).cut == 1
    assert json.loads(system.run("search", index, "bills", "--json").stdout)["total"] == 1


def test_languages_are_kept_apart_and_japanese_is_searchable(system, library):
    corpus = system.corpus(library)
    assert (corpus.statistics("en").documents, corpus.statistics("ja").documents) == (121, 30)
    carriers = [s for s in system.sources(library).values() if "音声認識" in s["keyword_facets"]]
    found = system.client.count(index=library, query={"match": {"keyphrases.text": "音声"}})
    assert found["count"] >= len(carriers) > 0


def test_labels_are_propagated_within_a_scope_and_never_changed(system):
    documents = {}
    for n in range(60):
        tenant, label = [("a", "Project Nightjar"), ("b", "Operation Teacup")][n % 2]
        labels = {"keywords": [label] + ["Rare Secret"] * (n == 0)} if n < 50 else {"keywords": []}
        documents[str(n)] = synthetic.english(n, "energy") | {"tenant": tenant} | labels
    index = system.enrol(
        system.create(documents), "--labels", "keywords", "--scope-field", "tenant"
    )
    sources = system.sources(index)
    assert "Project Nightjar" in sources["58"]["keyphrases"]
    assert "Project Nightjar" in sources["58"]["kpindex"]["absent"]
    for source in sources.values():
        foreign = "Operation Teacup" if source["tenant"] == "a" else "Project Nightjar"
        assert not {foreign, "Rare Secret"} & set(source["keyphrases"])
    assert system.theirs(index) == documents
    summary = system.run("summary", index, "--scope", "a", "--json").stdout
    assert "Nightjar" in summary
    assert "Teacup" not in summary
    assert json.loads(summary)["documents"] == 30


def test_paper_method_on_an_index(system):
    index = system.enrol(system.create(60), method="neighbours")
    enrolment = system.state.enrolment(index)
    corpus = IndexCorpus(system.state, enrolment)
    document = enrolment.document("1", system.sources(index)["1"])
    alone = IndexCorpus(
        system.state, replace(enrolment, options=replace(enrolment.options, neighbours=0))
    )
    own = [system.address(index, "1").record_id]
    with_neighbours, without = (c.tag([document], own)[0].details[0].score for c in (corpus, alone))
    assert 0 < with_neighbours < without


def test_a_slow_task_cannot_undo_a_newer_record_and_repeating_is_free(system):
    index = system.enrol(system.create(5))
    records, address = system.corpus(index).records, system.address(index, "1")
    (old,) = records.get([address])
    system.write(index, {"1": REEFS})
    system.wait(index)
    assert records.put([old]) == [None]
    assert records.get([address])[0].fingerprint != old.fingerprint
    outcome = sync(system.corpus(index), [Sighting(address)], Step.WRITE)
    assert (outcome.analysed, outcome.ranked, outcome.written) == (0, 0, [])


def test_a_document_that_leaves_the_selection_loses_its_tags(system):
    alias = system.name()
    index = system.create(40, aliases={alias: {"filter": {"range": {"year": {"gte": 2019}}}}})
    system.enrol(alias, "--query", '{"term": {"topic.keyword": "energy"}}')
    sources = system.sources(index)
    chosen = sorted(id for id, s in sources.items() if s["year"] >= 2019 and s["topic"] == "energy")
    assert chosen == sorted(id for id, source in sources.items() if "keyphrases" in source) != []
    system.client.update(index=index, id=chosen[0], doc={"year": 2000})
    system.client.update(index=index, id=chosen[1], doc={"topic": "other"})
    system.eventually(lambda: system.records(alias) == chosen[2:])
    assert not any(system.source(index, id).keys() & OURS for id in chosen[:2])
    system.client.update(index=index, id=chosen[0], doc={"year": 2020})
    system.wait(alias)
    assert system.source(index, chosen[0])["keyphrases"]


def test_into_keeps_a_copy_and_never_touches_the_source(system):
    exact = TEXT | {"price": exact_json.loads("0.123456789012345678901230")}
    index, copy = (
        system.create(
            {"1": exact, "2": TEXT, "3": TEXT}, mappings={"_source": {"excludes": ["secret"]}}
        ),
        system.name(),
    )
    before = system.definition(index)
    with pytest.raises(KpindexError, match="not our copy"):
        system.run("setup", index, "--into", system.create(1))
    system.enrol(index, "--into", copy)
    system.write(index, {"2": TEXT | {"year": 1}})
    system.client.delete(index=index, id="3")
    system.wait(index)
    system.eventually(lambda: system.theirs(copy) == system.sources(index))
    assert all(source["keyphrases"] for source in system.sources(copy).values())
    assert (system.versions(index), system.definition(index)) == ({"1": 1, "2": 2}, before)
    assert [
        hit["id"]
        for hit in json.loads(system.run("search", index, "--similar", "1", "--json").stdout)
    ] == ["2"]
    assert system.spelled(copy, "1") == system.spelled(index, "1")
    system.client.indices.delete(index=copy)
    assert "kpindex setup" in system.problems(index)
    system.enrol(index)
    assert system.theirs(copy) == system.sources(index)
    system.run("remove", index, "--yes")
    assert not system.client.indices.exists(index=copy)


def test_a_copy_runs_no_inference():
    semantic = {"type": "semantic_text", "inference_id": "paid"}
    theirs = {
        "a": semantic,
        "b": {"properties": {"c": {"type": "text", "fields": {"d": semantic}}}},
    }
    assert json.dumps(without_inference(theirs)) == json.dumps(theirs).replace(
        json.dumps(semantic), '{"type": "text"}'
    )
