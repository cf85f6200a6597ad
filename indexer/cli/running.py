"""run, worker, serve and demo: the commands that keep running."""

import os
import sys
import tempfile
from contextlib import ExitStack
from typing import Any

import click

from indexer.cli import shared
from indexer.cli.shared import option, say
from indexer.errors import EngineError
from indexer.processes import exit_on_termination
from indexer.supervision import QUEUES, WATCHER, keep_running, started, worker_command
from indexer.tagging.parallel import available_cores

_DEMO_INDEX = "demo"
_DEMO_SECONDS = 3600


@click.command()
@option(
    "--concurrency",
    type=click.IntRange(0),
    help="Worker processes; 0 runs only the watcher [all cores].",
)
@option("--metrics", metavar="[HOST:]PORT", help="Serve Prometheus metrics there.")
@shared.engine_options
def run(concurrency: int | None, metrics: str | None, **given: Any) -> None:
    """Run the watcher, the schedule and workers, for every enrolled index."""
    if metrics and not metrics.rpartition(":")[2].isdecimal():
        raise click.UsageError("--metrics takes a port, or HOST:PORT")
    exit_on_termination()
    connection = shared.connection_of(given)
    enrolled = [enrolment.source for enrolment in shared.open_state(given).enrolments()]
    os.environ["KPINDEX_METRICS"] = metrics or ""
    processes = available_cores() if concurrency is None else concurrency
    with started(
        connection, [WATCHER, *[worker_command(connection, processes)] * bool(processes)]
    ) as children:
        say(f"Following {', '.join(enrolled) or 'nothing yet (see kpindex setup)'}. Ctrl-C stops.")
        keep_running(children)


@click.command()
@option("--concurrency", type=click.IntRange(1), help="Processes [all cores].")
@option(
    "--queue",
    type=click.Choice(QUEUES),
    help="Only this one; analyse is for machines with a GPU [both].",
)
@shared.engine_options
def worker(concurrency: int | None, queue: str | None, **given: Any) -> None:
    """Add this machine's cores to the workers."""
    exit_on_termination()
    connection = shared.connection_of(given)
    command = worker_command(
        connection, concurrency or available_cores(), [queue] if queue else QUEUES
    )
    with started(connection, [command]) as children:
        say("Working. Ctrl-C stops.")
        keep_running(children)


@click.command()
@click.argument("index", required=False)
@option("--host", default="127.0.0.1", help="Any other than loopback needs a token [127.0.0.1].")
@option("--port", type=click.IntRange(1, 65535), default=8000, help="[8000]")
@option("--token", help="Better given as KPINDEX_TOKEN.")
@option("--allowed-host", multiple=True, help="A name under which people reach this server.")
@shared.engine_options
def serve(index: str | None, host: str, port: int, token: str | None, **given: Any) -> None:
    """Serve the search pages and the HTTP API."""
    from indexer.web.app import serve as serve_pages
    from indexer.web.guard import Access

    access = Access.for_address(host, token, given["allowed_host"])
    if index:
        shared.open_state(given).enrolment(index)
    say(f"Serving at http://{f'[{host}]' if ':' in host else host}:{port}/  Ctrl-C stops.")
    serve_pages(shared.connection_of(given), index, access, host, port)


@click.command()
@click.argument("files", nargs=-1)
@shared.layout_options
@shared.method_option
def demo(files: tuple[str, ...], **given: Any) -> None:
    """The whole system on private servers, which are gone when it ends."""
    from indexer.cli.exploring import print_hits, print_results
    from indexer.cli.operating import wait
    from indexer.connection import Connection
    from indexer.demo.samples import sample_records
    from indexer.demo.servers import free_port, private_engine, private_redis
    from indexer.engine.admin import preflight, setup
    from indexer.engine.admin.ingest import ingest
    from indexer.engine.client.dialect import connect
    from indexer.engine.search.searcher import Searcher
    from indexer.engine.store.enrolment import Enrolment
    from indexer.engine.store.state import State
    from indexer.files.records import read_records

    exit_on_termination()
    layout = shared.layout_of(given)
    records = list(read_records(files, layout)) if files else sample_records()
    if not records:
        raise click.UsageError("the files hold no document")
    with ExitStack() as stack:
        say("Starting a private engine and broker...")
        connection = Connection(
            stack.enter_context(private_engine()).url, stack.enter_context(private_redis()).url
        )
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        commands = [WATCHER, worker_command(connection, min(4, available_cores()))]
        stack.enter_context(started(connection, commands, stdout=log, stderr=log))
        state = State(connect(connection))
        say(f"Ingesting {len(records):,} documents...")
        named = ((layout.id_of(record), record) for record in records)
        for ingested in ingest(state.engine, _DEMO_INDEX, named, overwrite=False):
            if ingested.reason:
                say(f"{ingested.id}: {ingested.reason}")
        fields = tuple(
            name for name in layout.fields if any(name.split(".")[0] in r for r in records)
        )
        enrolment = Enrolment(
            _DEMO_INDEX, fields, shared.options_of(given), group_field=None if files else "group"
        )
        setup.enrol(state, enrolment, preflight.check(state, enrolment))
        say("Celery workers are tagging them...")
        if not wait(state, _DEMO_INDEX, _DEMO_SECONDS, for_request=True):
            log.seek(0)
            raise EngineError(f"the workers did not finish: {log.read()[-1000:]}")

        searcher = Searcher(_DEMO_INDEX, state=state)
        click.echo("\nTagged documents")
        shown = [layout.id_of(record) for record in (*records[:3], *records[-2:])]
        print_hits(searcher.documents([id for id in shown if id]) or searcher.search(size=5).hits)
        click.echo("\nCorpus keywords")
        keywords = searcher.keywords(12)
        shared.print_table(["keyword", "documents"], [[k.keyword, k.documents] for k in keywords])
        if keywords:
            click.echo(shared.printable(f'\nFaceted search for "{keywords[0].keyword}"'))
            print_results(searcher.search(keywords[0].keyword, size=3))
        if sys.stdout.isatty():
            from indexer.web.app import serve as serve_pages
            from indexer.web.guard import Access

            port = free_port()
            say(f"\nExplore it at http://127.0.0.1:{port}/  Ctrl-C stops everything.")
            serve_pages(connection, _DEMO_INDEX, Access(), "127.0.0.1", port)


COMMANDS = run, worker, serve, demo
