import pytest
from elasticsearch import helpers
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import synthetic
from indexer.engine.admin.waiting import wait_until_tagged
from indexer.engine.source.versions import exceed_their_writes
from indexer.errors import KpindexError
from tests.system import REEFS, TEXT


@given(st.lists(st.tuples(st.integers(0, 6), st.booleans())))
def test_internal_versions_never_look_external(writes):
    versions, documents = {}, {}
    for seq_no, (id, is_delete) in enumerate(writes):
        versions[id] = versions.get(id, 0) + 1
        documents.pop(id, None)
        if not is_delete:
            documents[id] = {"_version": versions[id], "_seq_no": seq_no}
    assert not exceed_their_writes(documents.values())


def write_with_small_versions(system, index):
    """No single one is above its sequence number: only their sum gives them away."""
    for n in range(20):
        version = 1 if n < 5 else 3
        system.write(
            index, {str(n): synthetic.english(n)}, version=version, version_type="external"
        )


def test_setup_refuses_small_external_versions(system):
    index = system.create(0)
    write_with_small_versions(system, index)
    with pytest.raises(KpindexError, match=r"external versions.*--into"):
        system.run("setup", index)


def test_external_versions_that_come_later_stop_our_writes(system):
    index = system.enrol(system.create(0))
    system.run("pause", index)
    write_with_small_versions(system, index)
    system.run("resume", index)
    system.eventually(lambda: "external versions" in system.problems(index))
    system.write(index, {"19": REEFS}, version=4, version_type="external")
    assert set(system.versions(index).values()) == {1, 3, 4}
    assert not wait_until_tagged(system.state, index, 1)


def test_refused_writes_are_noticed(system):
    index = system.create(0)
    system.write(index, {"1": TEXT}, version=1, version_type="external")
    system.enrol(index)
    assert not system.status(index).notices
    with pytest.raises(helpers.BulkIndexError):
        system.write(index, {"1": REEFS}, version=2, version_type="external")
    assert "refused 1 writes" in system.status(index).notices[0]
