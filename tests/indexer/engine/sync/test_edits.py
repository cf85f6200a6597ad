from benchmarks import synthetic
from indexer import Searcher
from tests.system import REEFS, TEXT


def test_a_persons_keyphrases_are_kept_through_everything(system):
    index = system.enrol(system.create(30))
    ours = system.source(index, "1")["keyphrases"]
    theirs = ["Editor's Pick", *ours[1:3], "Heat Pumps"]
    system.client.update(index=index, id="1", doc={"keyphrases": theirs})
    system.client.update(index=index, id="2", doc={"keyphrases": []})
    system.client.update(index=index, id="3", doc={"keyword_facets": "news"})

    def assert_kept():
        system.wait(index)
        assert system.source(index, "1")["keyphrases"] == theirs
        assert system.source(index, "2")["keyphrases"] == []
        assert system.source(index, "3")["keyword_facets"] == "news"

    assert_kept()
    assert "heat pump" in system.source(index, "1")["keyword_facets"]
    assert system.source(index, "1")["kpindex"]["edited"] == ["keyphrases"]
    assert Searcher(index, state=system.state).document("1").keyphrases == theirs
    for id in "123":
        system.client.update(index=index, id=id, doc=REEFS)
    assert_kept()
    assert system.source(index, "3")["keyphrases"][0] == "coral bleaching"
    system.write(index, {"1": TEXT})  # by a writer that knows nothing of our fields
    assert_kept()
    system.run("retag", index)
    system.run("rebuild", index)
    assert_kept()
    system.run("remove", index, "--yes")
    assert system.source(index, "1") == TEXT | {"keyphrases": theirs}
    assert system.source(index, "4") == synthetic.english(4)


def test_null_hands_the_keyphrases_back(system):
    index = system.enrol(system.create(5))
    ours = system.source(index, "1")["keyphrases"]
    for value, expected in (["mine"], ["mine"]), (None, ours):
        system.client.update(index=index, id="1", doc={"keyphrases": value})
        system.wait(index)
        assert system.source(index, "1")["keyphrases"] == expected


def test_our_own_lists_that_a_writer_sends_back_are_no_edit(system):
    index = system.enrol(system.create(10))
    tagged = {id: system.source(index, id) for id in "1234"}
    system.write(
        index,
        {
            "1": REEFS | {"keyphrases": tagged["1"]["keyphrases"]},
            "2": tagged["2"] | REEFS,
            "3": REEFS | {"keyphrases": [], "keyword_facets": None},
            "copy": tagged["4"] | REEFS,
            "bare copy": synthetic.english(4) | {"keyphrases": tagged["4"]["keyphrases"]},
            "own": REEFS | {"keyphrases": ["mine"]},
        },
    )
    system.wait(index)
    for id in "1", "2", "3", "copy":
        assert system.source(index, id)["keyphrases"][0] == "coral bleaching"
    assert system.source(index, "bare copy")["kpindex"]["edited"] == []
    assert system.source(index, "own")["keyphrases"] == ["mine"]
