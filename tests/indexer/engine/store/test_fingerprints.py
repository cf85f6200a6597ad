import json
from dataclasses import asdict, fields, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.fingerprints import with_fingerprints
from indexer.engine.store.state import ENROLMENT
from indexer.tagging.options import Options

BEFORE = with_fingerprints(
    Enrolment("docs", ("title", "body"), Options(wide_beam=False), {"en": "a"})
)
# Every option, with another value and the stages that read it.
OPTIONS = {
    "method": ("fast", {"analysis", "ranking"}),
    "top": (5, {"output"}),
    "language": ("ja", {"analysis"}),
    "present_only": (True, {"ranking"}),
    "weighting": ("log", {"ranking"}),
    "norm": ("l1", {"ranking"}),
    "neighbours": (5, {"ranking"}),
    "min_count": (3, {"ranking"}),
    "reranker": ("none", {"ranking"}),
    "dense": (False, {"ranking"}),
    "wide_beam": (True, {"analysis"}),
}


def changed_stages(before=BEFORE, **changes):
    after = with_fingerprints(replace(before, **changes), before)
    return {
        k for k, v in asdict(after.fingerprints).items() if v != getattr(before.fingerprints, k)
    }


@pytest.mark.parametrize("name", [option.name for option in fields(Options)])
def test_an_option_changes_only_the_stages_that_read_it(name):
    value, stages = OPTIONS[name]
    assert changed_stages(options=replace(BEFORE.options, **{name: value})) == stages


@given(st.integers(1, 100))
def test_no_top_reruns_the_generator(top):
    assert "analysis" not in changed_stages(options=replace(BEFORE.options, top=top))


def test_models_matter_only_to_the_stages_that_run_them():
    fast = with_fingerprints(replace(BEFORE, options=Options("fast")))
    assert changed_stages(models={"en": "b"}) == {"analysis", "ranking"}
    assert changed_stages(fast, models={"en": "b"}) == {"ranking"}
    assert changed_stages(schedule="off", max_rate=5, facet_count=9) == set()


def test_an_option_that_an_enrolment_predates_retags_nothing():
    stored = json.loads(json.dumps(ENROLMENT.format.dump(BEFORE)))
    del stored["options"]["dense"]
    loaded = ENROLMENT.format.load(stored, ENROLMENT.format.version)
    assert with_fingerprints(loaded, loaded).requests == BEFORE.requests


def test_changing_top_only_rewrites(system):
    index = system.enrol(system.create(20), method="full")
    before = system.status(index).totals
    system.enrol(index, "--top", 3, method="full")
    assert {len(source["keyphrases"]) for source in system.sources(index).values()} == {3}
    assert system.status(index).totals["ranked"] == before["ranked"]
    system.enrol(index, "--top", 25, method="full")
    assert min(len(source["keyphrases"]) for source in system.sources(index).values()) > 15
    assert system.status(index).totals["analysed"] == before["analysed"]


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
