import json
import time
from dataclasses import replace

from benchmarks import synthetic
from indexer import Tagger
from indexer.engine.source.safety import user_indices
from indexer.engine.store.enrolment import Address
from indexer.engine.sync.corpus import IndexCorpus
from indexer.engine.sync.documents import reconcile
from indexer.engine.sync.writing import read_current, write_tags

REEFS = {"title": "Coral bleaching", "body": "Coral bleaching follows marine heatwaves."}


def address_of(system, index, id):
    return Address(index, user_indices(system.state.engine, index)[0].uuid, id)


def test_backfill_writes_each_document_once_and_then_rests(system):
    index = system.create(200, shards=3)
    before = system.theirs(index)
    system.enrol(index)
    assert system.status(index).pending == 0
    sources = system.sources(index)
    assert system.theirs(index) == before
    for source in sources.values():
        assert source["keywords"][0] in source["keyphrases"]
        assert set(source["keyword_facets"]) <= set(source["keyphrases"])
    system.run("rebuild", index)
    assert set(system.versions(index).values()) == {2}
    status = json.loads(system.run("status", index, "--json", "--wait", 60).stdout)
    assert (status["tagged"], status["pending"], status["failed"]) == (200, 0, 0)


def test_an_index_gets_the_tags_that_files_get(system):
    index = system.enrol(system.create(60))
    sources = system.sources(index)
    for tagged in Tagger(method="fast").tag_many({"id": id, **s} for id, s in sources.items()):
        assert [t.lower() for t in sources[tagged.id]["keyphrases"][:3]] == [
            t.lower() for t in tagged.keyphrases[:3]
        ]


def test_every_kind_of_write_is_followed(system):
    index = system.enrol(system.create(40, shards=2))
    system.client.index(index=index, id="new", document=REEFS)
    system.client.index(index=index, id="1", document=REEFS)
    system.client.index(index=index, id="2", document=synthetic.english(2))
    system.client.bulk(operations=[{"update": {"_index": index, "_id": "3"}}, {"doc": REEFS}])
    system.client.update(index=index, id="4", doc={"year": 1999})
    system.client.update(index=index, id="5", doc={"title": None, "body": ""})
    system.client.delete(index=index, id="6")
    system.wait(index)
    sources = system.sources(index)
    for id in "new", "1", "3":
        assert sources[id]["keyphrases"][0] == "coral bleaching"
    assert sources["2"]["keywords"][0] in sources["2"]["keyphrases"]
    assert sources["5"]["keyphrases"] == sources["5"]["keyword_facets"] == []
    assert system.versions(index)["4"] == 3
    system.eventually(lambda: system.records(index) == sorted(sources))


def test_an_empty_index_is_ranked_again_as_it_grows(system):
    index = system.enrol(system.create(0))
    for start, stop in (0, 1), (1, 10), (10, 80):
        system.write(index, {str(n): synthetic.english(n) for n in range(start, stop)})
        system.wait(index)
    corpus = IndexCorpus(system.state, system.state.enrolment(index))
    assert corpus.statistics("en").documents > 40
    assert system.sources(index)["0"]["keyword_facets"]
    assert system.status(index).totals["ranked"] <= 4 * 80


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
    corpus = IndexCorpus(system.state, system.state.enrolment(library))
    assert (corpus.statistics("en").documents, corpus.statistics("ja").documents) == (121, 30)
    carriers = [s for s in system.sources(library).values() if "音声認識" in s["keyword_facets"]]
    found = system.client.count(index=library, query={"match": {"keyphrases.text": "音声"}})
    assert found["count"] >= len(carriers) > 0


def test_a_keyword_has_one_label(system):
    spellings = ["neural network", "neural networks", "Neural Networks", "neural-network"]
    documents = {
        str(n): {"title": f"On {name}", "body": f"We train {name}, and test {name}."}
        for n, name in enumerate(spellings * 5)
    }
    index = system.enrol(system.create(documents))
    facets = {"f": {"terms": {"field": "keyword_facets", "include": "[nN]eural.*"}}}
    buckets = system.client.search(index=index, aggs=facets)["aggregations"]["f"]["buckets"]
    assert [bucket["doc_count"] for bucket in buckets if "etwork" in bucket["key"]] == [20]


def test_a_concurrent_write_wins(system):
    index = system.enrol(system.create(5))
    system.run("pause", index)
    corpus, address = (
        IndexCorpus(system.state, system.state.enrolment(index)),
        address_of(system, index, "1"),
    )
    system.client.index(index=index, id="1", document=synthetic.english(1))
    (stale,) = read_current(system.state.engine, corpus.enrolment, [address])
    system.client.index(index=index, id="1", document=REEFS)
    ((_, result),) = write_tags(corpus, [(stale, corpus.records.get([address])[0])])
    assert result["status"] == 409
    assert system.sources(index)["1"] == REEFS


def test_a_slow_task_cannot_undo_a_newer_record_and_repeating_is_free(system):
    index = system.enrol(system.create(5))
    corpus, address = (
        IndexCorpus(system.state, system.state.enrolment(index)),
        address_of(system, index, "1"),
    )
    (old,) = corpus.records.get([address])
    system.write(index, {"1": REEFS})
    system.wait(index)
    corpus.records.put([old])
    assert corpus.records.get([address])[0].fingerprint != old.fingerprint
    outcome = reconcile(
        IndexCorpus(system.state, system.state.enrolment(index)), [address], "write"
    )
    assert (outcome.analysed, outcome.ranked, outcome.written) == (0, 0, [])


def test_pause_and_resume(system):
    index, other = system.enrol(system.create(5)), system.enrol(system.create(5))
    system.run("pause", index)
    for name in index, other:
        system.write(name, {"new": REEFS})
    system.wait(other)
    assert system.sources(index)["new"] == REEFS
    assert system.status(index).state == "paused"
    system.run("resume", index)
    system.wait(index)
    assert system.sources(index)["new"]["keyphrases"]


def test_settle_leaves_a_busy_document_alone(system):
    index = system.enrol(system.create(5), "--settle", 4)
    for count in range(12):
        system.client.index(index=index, id="busy", document=REEFS | {"year": count})
        time.sleep(0.4)
    system.wait(index)
    assert system.versions(index)["busy"] == 13


def test_fresh_writes_overtake_a_throttled_backfill_and_the_rate_changes_live(system):
    index = system.create(400)
    system.run("setup", index, "--method", "fast", "--max-rate", 2)
    system.eventually(lambda: system.status(index).state == "analysing")
    system.write(index, {"new": REEFS})
    system.eventually(lambda: "keyphrases" in system.client.get(index=index, id="new")["_source"])
    status = system.status(index)
    assert status.tagged <= 1 < status.pending
    system.run("setup", index, "--max-rate", 0)
    system.wait(index)
    assert system.status(index).tagged == 401


def test_schedule_summaries_and_their_limit(system):
    index = system.enrol(system.create(40), "--schedule", "2s", "--kept-summaries", 2)
    system.write(index, {f"reef{n}": REEFS | {"year": n} for n in range(8)})

    def summary():
        return json.loads(system.run("summary", index, "--json").stdout)

    system.eventually(lambda: any(k["keyword"] == "coral bleaching" for k in summary()["keywords"]))
    system.run("setup", index, "--schedule", "off")
    for _ in range(2):
        system.run("rebuild", index)
    assert summary()["changes"] == {"new": [], "rose": [], "fell": []}
    assert len(system.state.find("summary", owner=system.state.enrolment(index).token)) == 2
    system.write(index, {f"more{n}": REEFS | {"year": -n} for n in range(10)})
    system.wait(index)
    system.run("rebuild", index)
    assert "coral bleaching" in summary()["changes"]["rose"]


def test_a_model_is_pinned_until_retag(system, tmp_path, monkeypatch):
    from indexer.tagging import model as files

    shipped = files.shipped_models()["en"]
    scorer = shipped.read(files.SCORER)
    scorer["scorer.2.bias"] = scorer["scorer.2.bias"] - 20
    description = files.ModelDescription("en", 1, shipped.description.scorer_features)
    silent = files.write_model(tmp_path / "silent", description, {files.SCORER: scorer})
    index = system.enrol(system.create(10))
    monkeypatch.setitem(files.shipped_models(), "en", silent)  # as after an upgrade
    system.enrol(index, "--facet-count", 50)
    assert system.state.enrolment(index).models["en"] == shipped.id
    system.run("retag", index)
    system.wait(index)
    assert {len(source["keyphrases"]) for source in system.sources(index).values()} == {0}


def test_labels_are_borrowed_within_a_scope_and_never_changed(system):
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


def test_tag_and_evaluate_read_a_sample_without_enrolling(system):
    index = system.create(50)
    flags = "--index", index, "--sample", 8, "--query", "topic:energy"
    rows = [
        json.loads(line)
        for line in system.run("tag", "--method", "fast", "--jobs", 1, *flags).stdout.splitlines()
    ]
    sources = system.sources(index)
    assert [sources[row["id"]]["topic"] for row in rows] == ["energy"] * 8
    report = json.loads(system.run("evaluate", "--methods", "fast", "--json", *flags).stdout)
    assert report["measures"]["F1@5"] > 30
    assert set(system.versions(index).values()) == {1}


def test_ingest_never_replaces_unless_told(system, kpindex, jsonl):
    index, env = system.name(), system.connection.environment()
    first = jsonl([{"id": 1, **REEFS}, REEFS, REEFS])
    assert "3 loaded" in kpindex("ingest", index, first, env=env).stderr
    assert "3 unchanged" in kpindex("ingest", index, first, env=env).stderr
    second = jsonl([{"id": 1, "title": "Other", "body": "Text"}])
    assert "--overwrite" in kpindex("ingest", index, second, env=env, status=2).stderr
    assert system.sources(index)["1"]["title"] == REEFS["title"]
    kpindex("ingest", index, second, "--overwrite", env=env)
    assert system.sources(index)["1"]["title"] == "Other"


def test_paper_method_on_an_index(system):
    index = system.enrol(system.create(60), method="neighbours")
    enrolment = system.state.enrolment(index)
    corpus = IndexCorpus(system.state, enrolment)
    document = enrolment.document("1", system.sources(index)["1"])
    alone = IndexCorpus(
        system.state, replace(enrolment, options=replace(enrolment.options, neighbours=0))
    )
    own = [address_of(system, index, "1").record_id]
    with_neighbours, without = (c.tag([document], own)[0].details[0].score for c in (corpus, alone))
    assert 0 < with_neighbours < without
