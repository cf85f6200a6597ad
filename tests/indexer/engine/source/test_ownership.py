import pytest

from indexer import exact_json
from indexer.engine.source.indices import user_indices
from indexer.errors import KpindexError
from tests.system import REEFS, TEXT


@pytest.mark.parametrize("flags", [[], ["--keyphrases-field", "other_tags"]])
def test_two_enrolments_never_share_a_field(system, flags):
    alias = system.name()
    system.enrol(system.create(3, aliases={alias: {}}))
    with pytest.raises(KpindexError, match="another enrolment"):
        system.run("setup", alias, *flags)


def test_with_other_names_for_all_three_both_come_to_rest(system):
    alias = system.name()
    index = system.enrol(system.create(3, aliases={alias: {}}))
    system.enrol(alias, "--keyphrases-field", "a", "--facets-field", "b", "--details-field", "c")
    system.wait(index)
    assert set(system.versions(index).values()) == {3}


def test_another_installation_is_refused_until_the_first_has_left(system, unattended):
    index = system.enrol(system.create(3))
    with pytest.raises(KpindexError, match=f"--prefix {system.connection.prefix}"):
        unattended.run("setup", index)
    system.run("remove", index, "--yes")
    assert "Enrolled" in unattended.run("setup", index, "--method", "fast").stderr


def test_an_index_that_comes_under_two_enrolments_later_has_one_writer(system):
    first, second = system.name(), system.name()
    for alias in first, second:
        system.create(2, aliases={alias: {}})
        system.enrol(alias)
    both = system.create(5, aliases={first: {}, second: {}})
    system.eventually(lambda: all("keyphrases" in it for it in system.sources(both).values()))
    problems = [system.problems(alias) for alias in (first, second)]
    assert sorted("another enrolment" in problem for problem in problems) == [False, True]
    assert set(system.versions(both).values()) == {2}


def test_data_stream(system):
    name = system.name()
    system.client.indices.put_index_template(name=name, index_patterns=[name], data_stream={})
    stamped = TEXT | {"@timestamp": "2026-01-01"}
    priced = stamped | {"price": exact_json.loads("19.90")}
    system.write(name, {"1": stamped}, _op_type="create")
    system.enrol(name)
    with pytest.raises(KpindexError, match="another enrolment"):
        system.run("setup", f"{name}*")
    system.client.indices.rollover(alias=name)
    system.write(name, {"2": priced}, _op_type="create")
    system.wait(name)
    assert [bool(source["keyphrases"]) for source in system.sources(name).values()] == [True, True]
    newest = user_indices(system.state.engine, name)[-1].name
    assert "19.90" in system.spelled(newest, "2")
    system.run("remove", name, "--yes")
    assert system.sources(name) == {"1": stamped, "2": stamped | {"price": 19.9}}
    system.client.indices.delete_data_stream(name=name)
    system.client.indices.delete_index_template(name=name)


def test_a_backup_restored_beside_the_index_is_never_touched(system, snapshots):
    index, backup = system.enrol(system.create(5)), system.name()
    snapshots.restore_beside(snapshots.take(index), backup)
    before = system.sources(backup), system.versions(backup), system.definition(backup)
    system.write(index, {"new": REEFS, "1": REEFS})
    system.wait(index)
    assert (system.status(index).tagged, system.status(index).failed) == (6, 0)
    system.run("remove", index, "--yes")
    assert system.sources(index) == system.theirs(index)
    assert (system.sources(backup), system.versions(backup), system.definition(backup)) == before
    system.enrol(backup)


def test_our_alias_falls_under_the_roles_that_cover_its_index(system):
    index = system.enrol(system.create(1))
    (alias,) = system.definition(index)[index]["aliases"]
    assert alias.startswith(f"{index}~")
