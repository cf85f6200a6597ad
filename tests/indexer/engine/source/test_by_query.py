import pytest

from benchmarks import synthetic
from tests.system import REEFS


@pytest.mark.parametrize("kind", ["update", "delete"])
def test_a_job_just_after_a_load_runs_to_its_end(system, kind):
    alias = system.name()
    index = system.create(5, aliases={alias: {}})
    other = system.create(5, aliases={alias: {}})
    system.enrol(alias)
    system.write(index, {f"new{n}": synthetic.english(n) for n in range(60)})
    start = getattr(system.client, f"{kind}_by_query")
    job = start(
        index=index,
        query={"ids": {"values": [f"new{n}" for n in range(10, 60)]}},
        scroll_size=10,
        requests_per_second=7,
        wait_for_completion=False,
    )
    system.write(other, {"new": REEFS})
    system.eventually(lambda: "by-query job" in system.problems(alias))
    system.eventually(lambda: "keyphrases" in system.source(other, "new"))
    done = system.client.tasks.get(task_id=job["task"], wait_for_completion=True)["response"]
    assert (done[f"{kind}d"], done["version_conflicts"], done["failures"]) == (50, 0, [])
    system.wait(alias)
    status = system.status(alias)
    assert (status.tagged, status.problems) == (status.documents, [])
