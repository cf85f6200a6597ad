import time

import pytest

from benchmarks import synthetic
from indexer import Searcher
from indexer.errors import KpindexError
from tests.system import TEXT


def test_only_keyphrases_and_facets_can_be_searched(system):
    index = system.enrol(system.create(10))
    details = system.source(index, "1")["kpindex"]
    assert details["language"] == "en"
    for word in (
        "en",
        "false",
        details["fingerprint"],
        details["digest"],
        details["digest"][:5] + "*",
    ):
        assert system.hits(index, {"query_string": {"query": word}}) == 0
    assert system.hits(index, {"query_string": {"query": "NOT en"}}) == 10


def test_a_tagged_document_may_be_copied_into_the_next_index(system):
    name = system.name()
    pattern, first = f"{name}-*", system.create(20, f"{name}-1")
    system.enrol(pattern)
    copied = system.source(first, "1")
    for day in range(2, 6):
        system.write(f"{name}-{day}", {"copy": copied})
        time.sleep(0.15)
    system.write(f"{name}-2", {str(n): synthetic.english(n) for n in range(20, 30)})
    system.wait(pattern)
    system.run("rebuild", pattern)
    status = system.status(pattern)
    assert (status.tagged, status.problems, len(status.notices)) == (34, [], 4)
    facet = copied["keyword_facets"][0]
    carriers = system.hits(pattern, {"match_phrase": {"keyword_facets": facet}})
    searcher = Searcher(pattern, state=system.state)
    assert searcher.search(facets=[facet]).total == carriers >= 5
    assert {k.keyword: k.documents for k in searcher.summaries(1)[0].keywords}[facet] == carriers
    assert searcher.document("25").language == "en"
    assert system.hits(pattern, {"query_string": {"query": "en OR false"}}) == 0
    system.run("remove", pattern, "--yes")
    assert system.sources(f"{name}-2") == system.theirs(f"{name}-2")


def test_room_is_left_under_the_field_limit(system):
    def with_fields(count):
        properties = {f"f{n}": {"type": "long"} for n in range(count)}
        return system.create(1, mappings={"properties": properties})

    with pytest.raises(KpindexError, match=r"raise index\.mapping\.total_fields\.limit"):
        system.run("setup", with_fields(984))
    roomy = system.enrol(with_fields(930))
    system.write(roomy, {"new": {f"more{n}": n for n in range(50)}})
    system.wait(roomy)


def test_other_field_names_and_a_strict_mapping(system):
    properties = {name: {"type": "text"} for name in ("title", "body", "keyphrases")}
    document = {"title": TEXT["title"], "body": TEXT["body"], "keyphrases": "mine"}
    index = system.create({"1": document}, mappings={"dynamic": "strict", "properties": properties})
    system.enrol(index, "--keyphrases-field", "auto_tags")
    source = system.sources(index)["1"]
    assert source["keyphrases"] == "mine"
    assert TEXT["keywords"][0] in source["auto_tags"]
