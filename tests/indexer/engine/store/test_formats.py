import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer import exact_json
from indexer.corpus.analysis import Analysis
from indexer.engine.store.addresses import Address, Span
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.records import Record, decode_record, encode_record
from indexer.engine.store.state import ANY, ENROLMENT, PROGRESS
from indexer.engine.store.tags import read_details
from indexer.errors import FormatError
from indexer.tagging.results import Keyphrase, TaggedDocument
from mappings import load


def as_stored(value):
    return json.loads(exact_json.dumps(value))


@pytest.mark.parametrize("version", [3, "2", None])
def test_a_newer_or_damaged_version_is_refused_in_every_store(version):
    for read in (
        lambda: ENROLMENT.format.load({}, version),
        lambda: decode_record({"format": version}),
        lambda: read_details({"format": version, "fingerprint": "f"}),
    ):
        with pytest.raises(FormatError, match="upgrade" if version == 3 else "damaged"):
            read()


def test_an_option_from_a_newer_release_is_refused_by_name():
    stored = as_stored(ENROLMENT.format.dump(Enrolment("docs", ("body",))))
    stored["options"]["telepathy"] = True
    with pytest.raises(FormatError, match=r"options\.telepathy.*upgrade"):
        ENROLMENT.format.load(stored, 2)


def test_a_newer_record_in_the_engine_is_one_clear_line(unattended, kpindex):
    unattended.state.create()
    unattended.state.put(ENROLMENT, "future", Enrolment("future", ("body",)), ANY, format=3)
    said = kpindex("status", "future", env=unattended.connection.environment(), status=2).stderr
    assert "has format 3" in said


@given(st.text(st.characters(exclude_categories=["Cs"])), st.sampled_from(["", "\ud83d"]))
def test_a_record_comes_back_as_it_was(text, surrogate):
    text += surrogate
    ranked = TaggedDocument("", "en", [Keyphrase(text, 0.5, True)], True, {"A": text})
    analysis = Analysis("a", "en", text, np.arange(3, dtype=np.uint64), {1: text})
    address = Address("docs", "u", text, text or None)
    record = Record(address, 1, "f", text, analysis, ranked, 2, text, True, ("d",), {"k": [text]})
    back = decode_record(_stored_part(record))
    assert replace(back, analysis=None) == replace(record, analysis=None)
    assert (back.analysis.labels, back.analysis.terms.tolist()) == ({1: text}, [0, 1, 2])


def _stored_part(record):
    source = as_stored(encode_record(record, with_terms=True, with_dense=False))
    return {
        k: v for k, v in source.items() if k not in load("terms")["mappings"]["_source"]["excludes"]
    }


def test_unfinished_jobs_of_format_1_start_over():
    old = {
        "cursors": {"u/0": 9},
        "settled": {},
        "backlog": {"u/0": [3, 5]},
        "jobs": [{"kind": "rewrite", "languages": ["en"], "keys": [], "size": 9, "after": 7}],
        "answered": {"retag": "a", "rebuild": "b", "selection": "c", "retry": 0},
        "problems": {"": "gone"},
        "shards": ["u/0"],
        "swept": "",
        "rebuilt_at": 1,
        "rebuilt_from": "",
        "scans": 0,
        "rate": 2.5,
        "totals": {"written": 4},
    }
    progress = PROGRESS.format.load(old, 1)
    assert [job.kind for job in progress.jobs] == ["analyse", "rebuild", "tag"]
    assert progress.jobs[0].spans == {"u/0": Span(-1, 9)}
    assert (progress.backlog, progress.totals) == ({"u/0": Span(3, 5)}, {"written": 4})
