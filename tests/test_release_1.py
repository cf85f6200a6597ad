"""What commit d8aae99 stored must open whole in every later commit. See fixtures/release_1."""

import gzip
import json
import tarfile
from dataclasses import asdict
from pathlib import Path

import pytest

from benchmarks import synthetic
from indexer import Searcher, Tagger
from indexer.demo.servers import private_engine
from indexer.supervision import WATCHER, started, worker_command

FIXTURE = Path(__file__).parent / "fixtures/release_1"
EXPECTED = json.loads(gzip.decompress((FIXTURE / "expected.json.gz").read_bytes()))


@pytest.mark.parametrize("method", ["fast", "full"])
def test_its_model_tags_as_it_did(method):
    tagged = Tagger(model=FIXTURE / "model", method=method).tag_many(EXPECTED["model"]["documents"])
    # Later phrases lie close together, and processors round differently.
    assert [set(result.keyphrases[:2]) for result in tagged] == [
        set(tags[:2]) for tags in EXPECTED["model"]["keyphrases"][method]
    ]


def test_its_curation_file_applies(kpindex):
    flags = "--method", "fast", "--curation", FIXTURE / "curation.json"
    (row,) = kpindex(
        "tag", *flags, input="Solar panels in field trials. We test solar panels."
    ).rows()
    assert row["keyphrases"][0] == "photovoltaics"
    assert "field trials" not in row["keyphrases"]


@pytest.fixture
def released(installation, tmp_path, monkeypatch):
    """Makes systems on an engine that starts from the folder which the old release left."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with tarfile.open(FIXTURE / "engine.tar.xz") as archive:
        archive.extractall(tmp_path / "data", filter="data")
    with private_engine(data=tmp_path / "data") as engine:
        plain = {"url": engine.url, "api_key": None, "password": None, "ca_cert": None}
        with installation(watcher=False, workers=False, prefix="kpindex", **plain) as system:
            system.eventually(lambda: is_ready(system.client))
            yield system


def is_ready(client):
    health = client.options(ignore_status=(408, 503)).cluster.health(wait_for_active_shards=8)
    return health.body.get("timed_out") is False


def assert_whole(system):
    assert system.run("curate", "list", "articles").stdout == EXPECTED["rules"]
    kept = [asdict(summary) for summary in Searcher("articles", state=system.state).summaries(30)]
    added = {"boilerplate": []}
    assert all(summary | added in kept for summary in EXPECTED["summaries"])
    tenant = Searcher("notes", scope="a", state=system.state).summaries(30)
    assert EXPECTED["tenant's summary"] | added in map(asdict, tenant)
    for index, sources in EXPECTED["sources"].items():
        now = system.sources(index)
        for id, source in sources.items():
            assert now[id] | {"kpindex": None} == source | {"kpindex": None}


def test_its_indices_open_and_tagging_goes_on(released):
    system, sources = released, EXPECTED["sources"]["articles"]
    assert_whole(system)
    keywords = system.run("keywords", "--index", "articles", "--json").stdout
    assert [json.loads(line) for line in keywords.splitlines()] == EXPECTED["keywords"]
    assert system.status("articles").tagged == len(sources)
    (record,) = system.corpus("articles").records.get([system.address("articles", "1")])
    assert set(record.analysis.labels.values()) == set(sources["1"]["keywords"])
    assert system.hits("articles", {"query_string": {"query": "en"}}) > 0

    commands = [WATCHER, worker_command(system.connection, 1)]
    with system.log.open("w") as log, started(system.connection, commands, stdout=log, stderr=log):
        for index in "articles", "notes":
            system.wait(index)
            for count in "analysed", "ranked":
                assert system.status(index).totals[count] == EXPECTED["totals"][index][count]
        assert_whole(system)
        assert system.hits("articles", {"query_string": {"query": "en"}}) == 0
        for id, source in system.sources("articles").items():
            assert source["kpindex"] | sources[id]["kpindex"] == source["kpindex"] | {"format": 1}

        solar = {"title": "Solar panel tests", "body": "The solar panel met the smart grid."}
        system.write("articles", {"new": solar, "farm": synthetic.english(500, "farming")})
        system.write("notes", {"new": solar | {"tenant": "a"}})
        for index in "articles", "notes":
            system.wait(index)
        assert {"photovoltaics", "Smart Grids"} <= set(
            system.source("articles", "new")["keyword_facets"]
        )
        assert "farming desk" in system.source("articles", "farm")["keyphrases"]
        assert system.source("notes-tagged", "new")["keyphrases"]
    for index in "articles", "notes":
        system.run("remove", index, "--yes")
    assert system.sources("articles") == system.theirs("articles")
    assert (system.our_indices(), system.definition("articles")["articles"]["aliases"]) == ([], {})
