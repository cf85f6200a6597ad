"""python -m benchmarks: us and the peers, on the same documents in the same run."""

import json
import os
import random
from typing import Any

import click

from benchmarks import fault_run
from benchmarks import files as on_files
from benchmarks import index as on_index
from benchmarks.peers import SETTINGS
from indexer.cli.shared import print_table, together
from indexer.files.records import Layout, read_records
from indexer.text.document import Document

_options = together(
    click.argument("paths", nargs=-1, required=True),
    click.option("--documents", "count", type=int, help="A random choice of this many."),
    click.option("--methods", default="fast,full"),
    click.option("--peers", default=",".join(SETTINGS), help="Empty for none."),
    click.option("--keybert-documents", default=500, help="KeyBERT is too slow for them all."),
)


def _inputs(
    paths: list[str], count: int | None, methods: str, peers: str, keybert_documents: int
) -> Any:
    os.environ["OMP_NUM_THREADS"] = "1"
    records = list(read_records(paths, Layout()))
    chosen = random.Random(0).sample(records, count) if count else records
    documents = [
        Document.from_record(str(r["id"]), r, ("title", "body"), "keywords") for r in chosen
    ]
    limits = {
        n: keybert_documents if n == "KeyBERT" else len(documents) for n in peers.split(",") if n
    }
    return documents, [method for method in methods.split(",") if method], limits


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command(help=on_files.__doc__)
@_options
def files(**given: Any) -> None:
    rows = list(on_files.compare(*_inputs(**given)))
    print_table(list(rows[0]), [list(row.values()) for row in rows])


@main.command(help=on_index.__doc__)
@_options
@click.option("--idle", is_flag=True, help="Also measure a minute of idling.")
def index(idle: bool, **given: Any) -> None:
    for figures in on_index.measure(*_inputs(**given), idle):
        click.echo(json.dumps(figures))


@main.command(help=fault_run.__doc__)
@click.option("--operations", default=100_000)
@click.option("--documents", default=5000)
@click.option("--rate", default=300.0, help="Operations a second.")
@click.option("--rounds", default=2, help="How often each fault is made.")
def faults(**given: Any) -> None:
    click.echo(json.dumps(fault_run.run(**given), indent=2))


if __name__ == "__main__":
    main()
