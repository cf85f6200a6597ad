import pytest

from benchmarks import fault_run


@pytest.mark.longest
@pytest.mark.servers
def test_nothing_is_lost_under_any_fault():
    report = fault_run.run(operations=1000, documents=120, rate=12)
    assert report["caught up"]
    assert (report["harmed"], report["stale"], report["failed"], report["crashes"]) == (0, 0, 0, [])
    assert (report["unfinished by-query jobs"], report["backups touched"]) == (0, 0)
    assert "by us" not in report["refused user writes"]
