from dataclasses import replace

import pytest

from indexer.engine.source.indices import UserIndex
from indexer.engine.source.safety import reading_problem, rewrite_danger, writing_problem
from indexer.engine.store.enrolment import Enrolment
from tests.proxy import proxy
from tests.system import System

ENROLLED = Enrolment("docs", ("body",))
SEMANTIC = {"properties": {"body": {"type": "text", "fields": {"ai": {"type": "semantic_text"}}}}}


def described(settings=None, mapping=None):
    return UserIndex("docs", {"index.uuid": "u", **(settings or {})}, mapping or {}, {})


@pytest.mark.parametrize(
    "index",
    [
        described({"index.disable_sequence_numbers": "true"}),
        described({"index.mapping.source.mode": "SYNTHETIC"}),
        described({"index.mapping.source.mode": "columnar_stored"}),
        *(described({"index.mode": mode}) for mode in ("time_series", "logsdb", "columnar")),
        described({"index.mode": "logsdb_columnar"}),
        described(mapping={"subobjects": False}),
    ],
)
def test_what_only_elasticsearch_has_is_refused_in_place(index):
    assert "--into" in writing_problem(index, ENROLLED).message
    assert reading_problem(index, ENROLLED) is None


def test_semantic_text_is_found_as_a_multi_field_too():
    assert "inference" in rewrite_danger(described(mapping=SEMANTIC))
    assert writing_problem(described(mapping=SEMANTIC), ENROLLED) is None


def test_an_unsafe_index_that_joins_later_is_reported_and_untouched(system):
    alias = system.name()
    system.create(3, aliases={alias: {}})
    system.enrol(alias)
    unsafe = system.create(3, mappings={"_source": {"excludes": ["secret"]}}, aliases={alias: {}})
    system.eventually(lambda: "filters _source" in str(system.status(alias).problems))
    system.run("status", alias, "--wait", 1, status=1)
    assert set(system.versions(unsafe).values()) == {1}


def test_a_sample_needs_no_sequence_numbers(unattended, servers):
    index = unattended.create(5)
    refusal = 400, {"error": {"type": "illegal_argument_exception", "reason": "no _seq_no"}}
    with proxy(servers, lambda _, body: refusal if b"_seq_no" in body else None) as (connection, _):
        system = System(replace(unattended.connection, url=connection.url))
        printed = system.run("tag", "--index", index, "--method", "fast", "--jobs", 1).stdout
    assert len(printed.splitlines()) == 5
