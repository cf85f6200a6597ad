import csv
import io
import json
from collections import Counter

import pytest

from benchmarks.synthetic import english
from indexer import Searcher
from indexer.errors import InputError


@pytest.fixture
def searcher(system, library):
    return Searcher(library, state=system.state)


def facet_counts(sources):
    return Counter(facet for source in sources for facet in source["keyword_facets"])


def test_facet_counts_are_exact(system, library, searcher):
    sources = list(system.sources(library).values())
    chosen = ["heat pump", "solar panel"]
    with_all = [s for s in sources if set(chosen) <= set(s["keyword_facets"])]
    results = searcher.search(facets=["Heat Pumps", "solar panel"])
    assert (results.total, results.facets) == (len(with_all), facet_counts(with_all))
    results = searcher.search(facets=chosen, match="any", groups=["energy"])
    energy = [s for s in sources if s["topic"] == "energy"]
    assert results.total == sum(bool(set(chosen) & set(s["keyword_facets"])) for s in energy)
    assert results.facets == facet_counts(energy)
    assert results.groups == Counter(
        s["topic"] for s in sources if set(chosen) & set(s["keyword_facets"])
    )


def test_a_document_is_found_by_a_phrase_that_it_never_spells(system, library, searcher):
    id, source = next((i, s) for i, s in system.sources(library).items() if s["kpindex"]["absent"])
    hits = searcher.search(source["kpindex"]["absent"][0], size=100).hits
    assert id in [hit.id for hit in hits]


def test_paging_completion_related_and_similar(system, library, searcher):
    pages = [searcher.search(page=page, size=50).hits for page in (1, 2, 3, 4)]
    assert len({hit.id for hits in pages for hit in hits}) == 151
    assert "heat pump" in searcher.complete("PU")
    assert "音声認識" in searcher.complete("認識")
    assert "crop yield" in searcher.related("soil moisture")
    sources = system.sources(library)
    assert [sources[hit.id]["topic"] for hit in searcher.similar("1")] == [
        sources["1"]["topic"]
    ] * 5
    with pytest.raises(InputError):
        searcher.search(page=2000)


@pytest.mark.parametrize("text", ['title:* OR "', "(((", "\\", ".*", "識認声音"])
def test_query_text_has_no_syntax(searcher, text):
    assert (searcher.search(text).total, searcher.complete(text)) == (0, {})


def test_summary_and_keywords(system, library):
    summary = json.loads(system.run("summary", library, "--json").stdout)
    sources = system.sources(library)
    counts = facet_counts(sources.values())
    for keyword in summary["keywords"]:
        assert keyword["documents"] == counts[keyword["keyword"]]
        assert keyword["keyword"] in sources[keyword["examples"][0]]["keyword_facets"]
    assert not {"paper", "results"} & set(counts)
    assert [period["name"] for period in summary["trends"]] == [str(y) for y in range(2015, 2023)]
    assert (
        "soil moisture" in next(g for g in summary["groups"] if g["name"] == "farming")["keywords"]
    )
    rows = list(csv.DictReader(io.StringIO(system.run("summary", library, "--csv").stdout)))
    top = json.loads(system.run("keywords", "--index", library, "--top", 1, "--json").stdout)
    assert rows[0]["keyword"] == top["keyword"]


def test_curation_reaches_only_the_affected_documents_and_can_be_undone(system, tmp_path):
    index = system.enrol(system.create(60))
    before, versions = system.sources(index), system.versions(index)
    system.run("curate", "block", index, "Heat Pumps")
    system.run("curate", "merge", index, "Renewables", "solar panels", "wind turbine")
    system.wait(index)
    for id, source in system.sources(index).items():
        assert not {"heat pump", "solar panel", "wind turbine"} & set(source["keyphrases"])
        had = {"solar panel", "wind turbine"} & set(before[id]["keyphrases"])
        assert source["keyword_facets"].count("Renewables") == bool(had)
        assert source["topic"] == "energy" or system.versions(index)[id] == versions[id]
    (exported := tmp_path / "rules.json").write_text(system.run("curate", "export", index).stdout)
    system.run("curate", "undo", index, 1)
    system.run("curate", "undo", index)
    system.wait(index)
    assert {i: s["keyphrases"] for i, s in system.sources(index).items()} == {
        i: s["keyphrases"] for i, s in before.items()
    }
    system.run("curate", "import", index, exported)
    assert system.run("curate", "list", index).stdout.splitlines()[0] == "1. block Heat Pumps"


def test_an_exclusive_vocabulary_and_dates(system, tmp_path):
    index = system.create(0, mappings={"properties": {"year": {"type": "date", "format": "yyyy"}}})
    system.write(index, {str(n): english(n) | {"year": str(2015 + n % 8)} for n in range(30)})
    system.enrol(index, "--date-field", "year")
    (path := tmp_path / "terms.csv").write_text(
        "label;alternatives\nHVAC;heat pump\nSoils;soil moisture|dirt\n"
    )
    system.run("curate", "vocabulary", index, path, "--exclusive")
    system.wait(index)
    assert {tag for s in system.sources(index).values() for tag in s["keyphrases"]} == {
        "HVAC",
        "Soils",
    }
    trends = json.loads(system.run("summary", index, "--json").stdout)["trends"]
    assert (trends[0]["name"], sum(period["documents"] for period in trends)) == ("2015-01-01", 30)
