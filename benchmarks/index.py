"""The whole system on private servers: backfill, freshness, rebuild, search and idling."""

import random
import subprocess
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from multiprocessing import get_context
from typing import Any

import numpy as np
import psutil
from elasticsearch import helpers

from benchmarks import peers
from benchmarks.files import as_record, f1_at_5
from indexer.connection import Connection
from indexer.demo.servers import private_engine, private_redis
from indexer.engine.admin import preflight, setup
from indexer.engine.admin.waiting import wait_until_tagged
from indexer.engine.client.dialect import connect
from indexer.engine.search.searcher import Searcher
from indexer.engine.store.enrolment import Enrolment, FieldNames
from indexer.engine.store.jobs import RebuildStep, Step
from indexer.engine.store.state import State
from indexer.engine.store.tags import has_tags
from indexer.engine.store.term_index import TermIndex
from indexer.evaluation.measures import corpus_measures
from indexer.supervision import WATCHER, started, worker_command
from indexer.tagging.options import Method, Options
from indexer.text.document import Document

_LONGEST_WAIT = 7200
_WRITES_A_SECOND = 20


class Bench:
    """Private servers, a watcher and workers, and the measurements that are made on them."""

    def __init__(self, stack: ExitStack) -> None:
        engine, broker = (
            stack.enter_context(private_engine("2g")),
            stack.enter_context(private_redis()),
        )
        self.connection = Connection(engine.url, broker.url)
        self.state = State(connect(self.connection))
        self.client = self.state.engine.client
        # Two worker nodes, to show that they share the work and repeat none of it.
        commands = [WATCHER, worker_command(self.connection, 1), worker_command(self.connection, 1)]
        watcher, *workers = stack.enter_context(
            started(self.connection, commands, stderr=subprocess.DEVNULL)
        )
        self._roles = {
            "engine": [engine.child, broker.child],
            "watcher": [watcher],
            "workers": workers,
        }

    def _processes(self, role: str) -> list[psutil.Process]:
        parents = [psutil.Process(child.process.pid) for child in self._roles[role]]
        return [
            process for parent in parents for process in (parent, *parent.children(recursive=True))
        ]

    def cpu_seconds(self) -> dict[str, float]:
        return {
            role: sum(sum(p.cpu_times()[:2]) for p in self._processes(role)) for role in self._roles
        }

    def load(self, index: str, documents: Sequence[Document]) -> None:
        actions = (
            {"_index": index, "_id": str(n), **as_record(d)} for n, d in enumerate(documents)
        )
        helpers.bulk(self.client, actions)
        self.client.indices.refresh(index=index)

    def backfill(self, index: str, documents: Sequence[Document], method: Method) -> dict[str, Any]:
        self.load(index, documents)
        enrolment = Enrolment(index, ("title", "body"), Options(method))
        enrolment = setup.enrol(self.state, enrolment, preflight.check(self.state, enrolment))
        searcher, chance = Searcher(index, state=self.state), random.Random(0)
        memory: list[float] = []
        searches: list[float] = []

        def watch() -> None:
            time.sleep(0.25)
            memory.append(max(p.memory_info().rss for p in self._processes("workers")) / 1e6)
            if len(documents) > 5000 and len(memory) % 2:
                searches.append(_search_time(searcher, documents, chance))

        before, began = self.cpu_seconds(), time.monotonic()
        wait_until_tagged(self.state, index, _LONGEST_WAIT, watch)
        took, after = time.monotonic() - began, self.cpu_seconds()
        tags = {
            int(hit["_id"]): hit["_source"]["keyphrases"]
            for hit in helpers.scan(self.client, index=index)
        }
        records = TermIndex(self.state.engine, enrolment)
        stored = self.client.indices.stats(index=records.name, metric="store")
        return {
            "documents a second": round(len(documents) / took, 1),
            "F1@5": f1_at_5(documents, [tags[n] for n in range(len(documents))]),
            "CPU ms a document": {
                r: round(1000 * (after[r] - before[r]) / len(documents), 2) for r in after
            },
            "largest worker MB, by quarter": [
                round(max(part, default=0)) for part in np.array_split(memory, 4)
            ],
            "search p95 ms meanwhile": _p95(searches, 1000),
            "term index bytes a document": stored["_all"]["total"]["store"]["size_in_bytes"]
            // len(documents),
            "totals": self.state.progress(enrolment).totals,
        }

    def rebuild(self, index: str) -> dict[str, Any]:
        enrolment = self.state.change(
            index, lambda now: replace(now, rebuilds_asked=now.rebuilds_asked + 1)
        )
        written, began = self.state.progress(enrolment).totals["written"], time.monotonic()
        serial = ticks = 0

        def watch() -> None:
            nonlocal serial, ticks
            first = next(iter(self.state.progress(enrolment).jobs), None)
            ticks += 1
            serial += isinstance(first, RebuildStep) and first.step not in (Step.COUNT, Step.TALLY)

        wait_until_tagged(self.state, index, _LONGEST_WAIT, watch)
        return {
            "seconds": round(time.monotonic() - began, 1),
            "serial share": round(serial / max(ticks, 1), 2),
            "writes": self.state.progress(enrolment).totals["written"] - written,
        }

    def search(self, index: str, documents: Sequence[Document]) -> dict[str, Any]:
        searcher, chance = Searcher(index, state=self.state), random.Random(1)
        return {
            "p95 ms": _p95([_search_time(searcher, documents, chance) for _ in range(300)], 1000)
        }

    def freshness(self, index: str, documents: Sequence[Document]) -> dict[str, Any]:
        """From a write until a search finds the document with its tags."""
        written: dict[str, float] = {}

        def write() -> None:
            began = time.monotonic()
            for number, document in enumerate(documents):
                time.sleep(max(0, began + number / _WRITES_A_SECOND - time.monotonic()))
                written[f"fresh-{number}"] = time.monotonic()
                self.client.index(index=index, id=f"fresh-{number}", document=as_record(document))

        delays: dict[str, float] = {}
        with ThreadPoolExecutor() as pool:
            pool.submit(write)
            deadline = time.monotonic() + len(documents) / _WRITES_A_SECOND + 120
            while len(delays) < len(documents) and time.monotonic() < deadline:
                waiting = {"ids": {"values": [id for id in list(written) if id not in delays]}}
                query = {"bool": {"filter": [waiting, has_tags(FieldNames())]}}
                for hit in self.client.search(index=index, query=query, size=1000, source=False)[
                    "hits"
                ]["hits"]:
                    delays[hit["_id"]] = time.monotonic() - written[hit["_id"]]
                time.sleep(0.1)
        return {"p95 seconds": _p95(list(delays.values()), 1), "tagged": len(delays)}

    def idle(self) -> dict[str, Any]:
        time.sleep(30)
        before = self.cpu_seconds()
        time.sleep(30)
        return {
            f"{role} % of a core": round((now - before[role]) / 0.3, 2)
            for role, now in self.cpu_seconds().items()
        }

    def corpus_keywords(self, index: str, documents: Sequence[Document]) -> dict[str, Any]:
        """significant_text needs a foreground to set against the corpus: it gets half of it."""
        ours = [keyword.keyword for keyword in Searcher(index, state=self.state).keywords(5000)]
        lists = {"ours": ours}
        for heuristic in "jlh", "mutual_information", "chi_square":
            significant = {"significant_text": {"field": "title", "size": 5000, heuristic: {}}}
            half = {"ids": {"values": list(map(str, range(len(documents) // 2)))}}
            found = self.client.search(index=index, size=0, query=half, aggs={"k": significant})
            lists[f"significant_text {heuristic}"] = [
                b["key"] for b in found["aggregations"]["k"]["buckets"]
            ]
        return {
            name: {
                measure: round(100 * value, 1)
                for measure, value in corpus_measures(documents, ranked).items()
            }
            for name, ranked in lists.items()
        }

    def peer_loop(self, setting: str, documents: Sequence[Document]) -> dict[str, Any]:
        """What one would write by hand: two processes that scroll, extract and update."""
        index = setting.lower()
        self.load(index, documents)
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            seconds = max(
                pool.map(_scroll_and_update, [(self.connection, index, setting, n) for n in (0, 1)])
            )
        return {
            "documents": len(documents),
            "documents a second": round(len(documents) / seconds, 1),
        }


def _scroll_and_update(arguments: tuple[Connection, str, str, int]) -> float:
    connection, index, setting, part = arguments
    client, extract = connect(connection).client, peers.extractor(setting, "en")
    began = time.monotonic()
    hits = helpers.scan(client, {"slice": {"id": part, "max": 2}}, index=index)
    while batch := list(islice(hits, 250)):
        found = extract([f"{hit['_source']['title']}. {hit['_source']['body']}" for hit in batch])
        updates = (
            {"_op_type": "update", "_index": index, "_id": hit["_id"], "doc": {"tags": tags}}
            for hit, tags in zip(batch, found, strict=True)
        )
        helpers.bulk(client, updates)
    return time.monotonic() - began


def _search_time(searcher: Searcher, documents: Sequence[Document], chance: random.Random) -> float:
    """Two words of a title, and every other time the commonest facet among their results."""
    words = chance.choice(documents).passages[0].text.split()
    text = " ".join(words[chance.randrange(len(words)) :][: chance.randint(1, 2)])
    facets = list(searcher.search(text).facets)[:1] if chance.random() < 0.5 else []
    began = time.perf_counter()
    searcher.search(text, facets=facets)
    return time.perf_counter() - began


def _changed(document: Document) -> Document:
    """New text, so that no earlier analysis can be reused."""
    return replace(
        document, passages=tuple(p._replace(text=p.text + ".") for p in document.passages)
    )


def _p95(values: list[float], scale: int) -> float | None:
    return round(scale * float(np.percentile(values, 95)), 1) if values else None


def measure(
    documents: list[Document], methods: Sequence[Method], peer_limits: dict[str, int], idle: bool
) -> Iterator[dict[str, Any]]:
    with ExitStack() as stack:
        bench = Bench(stack)
        # The first thousands of requests to a JVM run in its interpreter.
        bench.backfill("warm-up", documents[:3000], methods[-1])
        for method in methods:
            yield {f"{method}: backfill": bench.backfill(method, documents, method)}
            yield {f"{method}: rebuild": bench.rebuild(method)}
            yield {f"{method}: search": bench.search(method, documents)}
            if len(documents) <= 5000 and documents[0].labels:
                yield {f"{method}: corpus keywords": bench.corpus_keywords(method, documents)}
            fresh = [_changed(document) for document in documents[:400]]
            yield {f"{method}: freshness": bench.freshness(method, fresh)}
        for name, limit in peer_limits.items():
            yield {f"{name}: loop": bench.peer_loop(peers.SETTINGS[name][0], documents[:limit])}
        if idle:
            for enrolment in bench.state.enrolments()[1:]:
                bench.state.change(enrolment.source, lambda now: replace(now, removing=True))
            yield {"idle": bench.idle()}
