import base64
import json
import zlib
from dataclasses import replace

import pytest
from elasticsearch import helpers

from benchmarks import synthetic
from indexer.engine.rebuild.steps import measure
from indexer.engine.store import jobs
from indexer.engine.store.addresses import Sighting
from indexer.engine.store.jobs import Step
from indexer.engine.store.state import SUMMARY
from indexer.engine.tasks import Task, perform
from tests.system import REEFS


def test_a_keyword_has_one_display_form(system):
    spellings = ["neural network", "neural networks", "Neural Networks", "neural-network"]
    documents = {
        str(n): {"title": f"On {name}", "body": f"We train {name}, and test {name}."}
        for n, name in enumerate(spellings * 5)
    }
    index = system.enrol(system.create(documents))
    facets = {"f": {"terms": {"field": "keyword_facets", "include": "[nN]eural.*"}}}
    buckets = system.client.search(index=index, aggs=facets)["aggregations"]["f"]["buckets"]
    assert [bucket["doc_count"] for bucket in buckets if "etwork" in bucket["key"]] == [20]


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
    assert len(system.state.find(SUMMARY, owner=system.state.enrolment(index).token)) == 2
    system.write(index, {f"more{n}": REEFS | {"year": -n} for n in range(10)})
    system.wait(index)
    system.run("rebuild", index)
    assert "coral bleaching" in summary()["changes"]["rose"]


def test_an_empty_index_is_ranked_again_as_it_grows(system):
    index = system.enrol(system.create(0))
    for start, stop in (0, 1), (1, 10), (10, 80):
        system.write(index, {str(n): synthetic.english(n) for n in range(start, stop)})
        system.wait(index)
    corpus = system.corpus(index)
    assert corpus.statistics("en").documents > 40
    assert system.sources(index)["0"]["keyword_facets"]
    assert system.status(index).totals["ranked"] <= 4 * 80


def test_several_slices_give_what_one_gives(unattended, monkeypatch):
    index = unattended.create(120)
    unattended.run("setup", index, "--method", "fast", "--neighbours", 5)
    state, first = unattended.state, unattended.state.enrolment(index)
    sightings = tuple(
        Sighting(unattended.address(index, "0")._replace(id=str(n))) for n in range(120)
    )
    perform(state, first, Task(Step.ANALYSE, sightings))

    def rebuilt(documents_a_slice):
        monkeypatch.setattr(jobs, "_DOCUMENTS_A_SLICE", documents_a_slice)
        state.change(index, lambda now: replace(now, snapshot=None))
        plan = measure(state, index, jobs.Rebuild(), follows_deletes=False).plan
        for step in jobs.REBUILD_STEPS:
            unattended.corpus(index).records.refresh()
            for part in range(plan.slices if step in (Step.COUNT, Step.TALLY) else 1):
                perform(state, first, Task(step, sightings, plan, part))
        return plan.slices, unattended.corpus(index)

    (one, whole), (several, sliced) = rebuilt(1000), rebuilt(25)
    assert (one, several) == (1, 5)
    assert sliced.statistics("en").to_bytes() == whole.statistics("en").to_bytes()
    ours, theirs = sliced.snapshot.scope(""), whole.snapshot.scope("")
    assert (ours.facets, ours.display_forms) == (theirs.facets, theirs.display_forms) != ([], {})
    scores = [{k.keyword: k.score for k in part.keywords} for part in (ours, theirs)]
    assert scores[0] == pytest.approx(scores[1])


def test_a_deleted_documents_phrases_leave_our_blobs_and_summaries(system):
    secret = {
        "title": "Project Nightjar",
        "body": "Project Nightjar is late. We hid Project Nightjar.",
    }
    index = system.create(20)
    system.write(index, {"a": secret, "b": secret})
    system.enrol(index, "--schedule", "1s")
    system.run("curate", "block", index, "heat pump")
    system.wait(index)
    token = system.state.enrolment(index).token

    def stored():
        blobs = system.state.blobs
        system.client.indices.refresh(index=blobs.index)
        query = {"query": {"term": {"owner": token}}, "_source": ["data"]}
        chunks = [
            hit["_source"]["data"] for hit in helpers.scan(system.client, query, index=blobs.index)
        ]
        texts = [zlib.decompress(base64.b64decode(chunk)) for chunk in chunks]
        return b"".join(texts) + ascii(system.state.find(SUMMARY, owner=token)).encode()

    assert b"Nightjar" in stored()
    for id in "ab":
        system.client.delete(index=index, id=id)
    system.eventually(lambda: b"nightjar" not in stored().lower())
    oldest = system.state.find(SUMMARY, owner=token)[-1]
    assert "heat pump" in [keyword.keyword for keyword in oldest.keywords]
