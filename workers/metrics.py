"""Prometheus metrics, served by the watcher. Each scrape reads the same status that people see."""

from collections.abc import Callable, Iterator, Mapping

from prometheus_client import Gauge
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from indexer.engine.admin.status import Status, read_status
from indexer.engine.client.replies import ENGINE_ERRORS
from indexer.engine.store.state import State
from indexer.errors import KpindexError

LEADER = Gauge("kpindex_watcher_active", "1 while this watcher holds the lease")
LAST_ROUND = Gauge("kpindex_watcher_last_round_seconds", "When the watcher last finished a round")
_GAUGES: dict[str, tuple[str, Callable[[Status], float]]] = {
    "documents": ("Documents that are enrolled", lambda status: status.documents),
    "tagged_documents": ("Documents that have tags", lambda status: status.tagged),
    "pending_documents": ("Work left, in documents", lambda status: status.pending),
    "failed_documents": ("Documents that are listed as failed", lambda status: status.failed),
    "lag_writes": ("Writes that the live cursor has yet to pass", lambda status: status.lag),
    "backlog_documents": ("Visits left in background passes", lambda status: status.backlog),
    "documents_per_second": ("Over the last half minute", lambda status: status.rate),
}
_COUNTERS = ("analysed", "ranked", "written", "conflicts", "failures", "swept", "repaired")


class StatusCollector(Collector):
    """Reports the enrolments that this watcher follows. in_flight gives their tasks, by source."""

    def __init__(self, state: State, in_flight: Callable[[], Mapping[str, int]]) -> None:
        self._state, self._in_flight = state, in_flight

    def collect(self) -> Iterator[Metric]:
        def gauge(name: str, meaning: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"kpindex_{name}", meaning, labels=["index"])

        gauges = {name: gauge(name, meaning) for name, (meaning, _) in _GAUGES.items()}
        counters = {
            name: CounterMetricFamily(f"kpindex_{name}", f"Documents: {name}", labels=["index"])
            for name in _COUNTERS
        }
        tasks = gauge("tasks_in_flight", "Tasks sent and not finished")
        problems = gauge("problems", "Things that hold work up, as kpindex status lists them")
        for source, count in self._in_flight().items():
            tasks.add_metric([source], count)
            try:
                status = read_status(self._state, source)
            except (*ENGINE_ERRORS, KpindexError):
                problems.add_metric([source], 1)
                continue
            problems.add_metric([source], len(status.problems))
            for name, (_, read) in _GAUGES.items():
                gauges[name].add_metric([source], read(status))
            for name, counter in counters.items():
                counter.add_metric([source], status.totals.get(name, 0))
        yield from (tasks, problems, *gauges.values(), *counters.values())
