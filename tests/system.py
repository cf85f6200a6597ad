"""A real engine, broker, watcher and worker. KPINDEX_TEST_URL names another engine to use."""

import itertools
import os
import secrets
import tempfile
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest
from click.testing import CliRunner
from elasticsearch import helpers

from benchmarks import synthetic
from benchmarks.cluster import Snapshots
from indexer import exact_json
from indexer.cli.main import kpindex
from indexer.connection import Connection
from indexer.demo.servers import private_engine, private_redis
from indexer.engine.admin.status import read_status
from indexer.engine.admin.waiting import wait_until_tagged
from indexer.engine.client.dialect import connect
from indexer.engine.source.indices import user_indices
from indexer.engine.store.addresses import Address
from indexer.engine.store.state import State
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.corpus import IndexCorpus
from indexer.supervision import WATCHER, started, worker_command

OURS = ("keyphrases", "keyword_facets", "kpindex")
TEXT = synthetic.english(1)
REEFS = {"title": "Coral bleaching", "body": "Coral bleaching follows marine heatwaves."}


class System:
    def __init__(self, connection):
        self.connection = connection
        self.state = State(connect(connection))
        self.client = self.state.engine.client
        self._numbers = itertools.count()

    def name(self):
        return f"user-{self.connection.prefix}-{next(self._numbers)}"

    def create(self, documents=30, name=None, shards=1, settings=None, **definition):
        name = name or self.name()
        settings = {"number_of_shards": shards, "number_of_replicas": 0, **(settings or {})}
        self.client.indices.create(index=name, settings=settings, **definition)
        if isinstance(documents, int):
            documents = {str(n): synthetic.english(n) for n in range(documents)}
        self.write(name, documents)
        return name

    def write(self, index, documents, **meta):
        actions = [
            {"_index": index, "_id": id, "_source": d, **meta} for id, d in documents.items()
        ]
        helpers.bulk(self.client, actions, refresh=True)

    def run(self, *arguments, input=None, status=0):
        """In this process, to save start-up time; errors are raised."""
        result = CliRunner().invoke(
            kpindex,
            list(map(str, arguments)),
            input=input,
            env=self.connection.environment(),
            catch_exceptions=False,
            standalone_mode=False,
        )
        assert (result.return_value or 0) == status, result.output
        return result

    def enrol(self, index, *flags, method="fast"):
        self.run("setup", index, "--method", method, *flags)
        self.wait(index)
        return index

    def wait(self, index, **how):
        assert wait_until_tagged(self.state, index, 150, **how), self.status(index)

    def problems(self, index):
        return "\n".join(self.status(index).problems)

    def source(self, index, id):
        """As it is now, with its numbers as they are spelled."""
        return self.state.engine.verbatim.get(index=index, id=id)["_source"]

    def spelled(self, index, id):
        """The JSON of what is theirs in a document."""
        source = self.source(index, id)
        return exact_json.dumps({k: v for k, v in source.items() if k not in OURS}).decode()

    def definition(self, index):
        return self.client.indices.get(index=index).body

    def hits(self, index, query):
        self.client.indices.refresh(index=index)
        return self.client.count(index=index, query=query)["count"]

    def block(self, index, is_blocked=True):
        settings = {"index.blocks.write": is_blocked or None}
        self.client.indices.put_settings(index=index, settings=settings)

    def address(self, index, id):
        return Address(index, user_indices(self.state.engine, index)[0].uuid, id)

    def corpus(self, index):
        return IndexCorpus(self.state, self.state.enrolment(index))

    def our_indices(self):
        pattern = f"{self.connection.prefix}-*"
        return sorted(self.client.indices.get(index=pattern, expand_wildcards="all"))

    def status(self, index):
        return read_status(self.state, index)

    def sources(self, index):
        self.client.indices.refresh(index=index)
        return {hit["_id"]: hit["_source"] for hit in helpers.scan(self.client, index=index)}

    def theirs(self, index):
        return {
            id: {name: value for name, value in source.items() if name not in OURS}
            for id, source in self.sources(index).items()
        }

    def versions(self, index):
        self.client.indices.refresh(index=index)
        hits = helpers.scan(self.client, {"version": True}, index=index)
        return {hit["_id"]: hit["_version"] for hit in hits}

    def records(self, index):
        records = TermIndex(self.state.engine, self.state.enrolment(index))
        records.refresh()
        return sorted(record.address.id for record in records.scan([]))

    @staticmethod
    def eventually(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.2)
        return result

    def forget(self, kept):
        """Stop following what a test enrolled, without the cost of restoring it."""
        for enrolment in self.state.enrolments():
            if enrolment.source not in kept:
                self.state.change(enrolment.source, lambda now: replace(now, removing=True))

    def delete_everything(self):
        prefix = self.connection.prefix
        self.client.options(ignore_status=404).indices.delete_data_stream(name=f"user-{prefix}-*")
        pattern = f"user-{prefix}-*,{prefix}-*"
        for name in self.client.indices.get(index=pattern, expand_wildcards="all"):
            self.client.indices.delete(index=name)


@pytest.fixture(scope="session")
def snapshot_folder():
    """Where the engine may keep snapshots; None if it is someone else's that names none."""
    if os.environ.get("KPINDEX_TEST_URL"):
        yield os.environ.get("KPINDEX_TEST_SNAPSHOTS")
        return
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)  # the engine may run as another user
        yield folder


@pytest.fixture(scope="session")
def servers(snapshot_folder):
    with ExitStack() as stack:
        url = os.environ.get("KPINDEX_TEST_URL")
        url = (
            url or stack.enter_context(private_engine(settings={"path.repo": snapshot_folder})).url
        )
        given = {
            name: os.environ.get(f"KPINDEX_TEST_{name.upper()}")
            for name in ("api_key", "password", "ca_cert")
        }
        yield Connection(url, stack.enter_context(private_redis()).url, **given)


@pytest.fixture(scope="session")
def installation(servers, tmp_path_factory):
    """Makes a system with indices and queues of its own."""

    @contextmanager
    def make(worker_flags=(), watcher=True, workers=True, via=None, **settings):
        connection = replace(servers, **{"prefix": f"t{secrets.token_hex(3)}", **settings})
        system = System(connection)
        system.log = tmp_path_factory.mktemp("logs") / "log"
        commands = [WATCHER] * watcher + [[*worker_command(connection, 2), *worker_flags]] * workers
        seen_by_children = replace(connection, url=via or connection.url)
        with (
            system.log.open("w") as log,
            started(seen_by_children, commands, stdout=log, stderr=log) as system.children,
        ):
            yield system
        system.delete_everything()
        assert "\nTraceback" not in "\n" + system.log.read_text(), system.log.read_text()

    return make


@pytest.fixture(scope="session")
def shared_system(installation):
    with installation() as system:
        yield system


@pytest.fixture
def system(shared_system):
    kept = [enrolment.source for enrolment in shared_system.state.enrolments()]
    yield shared_system
    shared_system.forget(kept)


@pytest.fixture
def unattended(installation):
    """A system with no watcher and no worker."""
    with installation(watcher=False, workers=False) as system:
        yield system


@pytest.fixture
def snapshots(system, snapshot_folder):
    if not snapshot_folder:
        pytest.skip("KPINDEX_TEST_SNAPSHOTS does not name a folder in the engine's path.repo")
    snapshots = Snapshots(system.client, f"{snapshot_folder}/{system.name()}")
    yield snapshots
    snapshots.close()


@pytest.fixture(scope="session")
def library(shared_system):
    """A mixed-language index, tagged by the full method, for the tests that mostly read."""
    documents = {str(n): synthetic.english(n) for n in range(120)}
    documents |= {f"ja{n}": synthetic.japanese(n) for n in range(30)}
    documents["hostile"] = {
        "title": '&lt;img src=x onerror="document.title=1"&gt; heat pump',
        "body": "&lt;script&gt;document.title=1&lt;/script&gt; The heat pump is quiet.",
        "topic": "<b>=1+1</b>",
    }
    index = shared_system.create(documents, shards=3)
    flags = "--group-field", "topic", "--date-field", "year"
    return shared_system.enrol(index, *flags, method="full")
