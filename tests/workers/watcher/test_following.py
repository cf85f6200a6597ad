import json
import time

from benchmarks import synthetic
from tests.system import REEFS, TEXT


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


def test_background_writes_wait_for_a_document_to_settle_too(system):
    index = system.enrol(system.create(5), "--settle", 4)
    busy = system.source(index, "1")
    system.run("pause", index)
    system.run("curate", "block", index, busy["keyphrases"][0])
    system.run("setup", index, "--top", 2)
    system.write(index, {"1": busy})
    system.run("resume", index)
    version = system.versions(index)["1"]
    while len(system.source(index, "2")["keyphrases"]) > 2 or system.status(index).backlog:
        version += 1
        assert system.client.index(index=index, id="1", document=busy)["_version"] == version
        time.sleep(0.2)
    assert system.source(index, "1") == busy
    system.wait(index)
    assert busy["keyphrases"][0] not in system.source(index, "1")["keyphrases"]


def test_an_index_that_is_deleted_and_created_again_starts_afresh(system):
    index = system.enrol(system.create(5))
    system.client.indices.delete(index=index)
    system.eventually(lambda: not system.records(index))
    assert not system.client.indices.exists(index=index)
    system.create({"other": TEXT}, index)
    system.wait(index)
    assert system.sources(index)["other"]["keyphrases"]
    assert len(system.state.enrolment(index).admitted) == 1
