"""Prometheus metrics, served by the watcher."""

import time
from collections.abc import Iterator

from prometheus_client import REGISTRY, Gauge
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from indexer.engine.admin.status import background_left
from indexer.engine.store.progress import Progress

LEADER = Gauge("kpindex_watcher_active", "1 while this watcher holds the lease")
LAST_ROUND = Gauge("kpindex_watcher_last_round_seconds", "When the watcher last finished a round")
_GAUGES = {
    name: Gauge(f"kpindex_{name}", meaning, ["index"])
    for name, meaning in {
        "lag_writes": "Writes that the live cursor has yet to pass",
        "backlog_documents": "Documents that the current background job has left",
        "tasks_in_flight": "Tasks sent and not finished",
        "documents_per_second": "Documents handled in the last half minute",
        "problems": "Indices or servers that hold work up",
    }.items()
}


class _Totals(Collector):
    """The totals live in the engine, so that they outlast a watcher."""

    def __init__(self) -> None:
        self.by_index: dict[str, dict[str, int]] = {}

    def collect(self) -> Iterator[CounterMetricFamily]:
        for name in "analysed", "ranked", "written", "conflicts", "failures", "swept":
            family = CounterMetricFamily(f"kpindex_{name}", f"Documents: {name}", labels=["index"])
            for index, totals in list(self.by_index.items()):
                family.add_metric([index], totals.get(name, 0))
            yield family


_TOTALS = _Totals()
REGISTRY.register(_TOTALS)


def report(index: str, lag: int, in_flight: int, progress: Progress) -> None:
    values = lag, background_left(progress), in_flight, progress.rate, len(progress.problems)
    for gauge, value in zip(_GAUGES.values(), values, strict=True):
        gauge.labels(index).set(value)
    _TOTALS.by_index[index] = progress.totals
    LAST_ROUND.set(time.time())
