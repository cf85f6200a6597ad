"""search and summary."""

import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from indexer.cli import shared
from indexer.errors import InputError

if TYPE_CHECKING:
    from indexer.engine.search.results import Hit, Results


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts.items())


def print_hits(hits: list["Hit"]) -> None:
    for hit in hits:
        tags = ", ".join(tag + "*" * (tag in hit.absent) for tag in hit.keyphrases)
        click.echo(shared.printable(f"  {hit.title}  [{hit.id}]\n      {tags}"))


def print_results(results: "Results") -> None:
    click.echo(f"{results.total:,} documents (* marks a phrase that the text does not spell)")
    print_hits(results.hits)
    facets = _counted(dict(list(results.facets.items())[:15]))
    parts = {
        "Facets": facets,
        "Groups": _counted(results.groups),
        "Significant": ", ".join(results.significant),
    }
    for name, text in parts.items():
        if text:
            click.echo(shared.printable(f"{name}: {text}"))


@click.command()
@shared.index_argument
@click.argument("text", nargs=-1)
@click.option(
    "--facet", "facets", multiple=True, help="Only documents with this keyword; repeatable."
)
@click.option(
    "--match", type=click.Choice(["all", "any"]), default="all", help="Of the facets [all]."
)
@click.option("--group", "groups", multiple=True, help="Only these categories; repeatable.")
@click.option("--page", type=int, default=1)
@click.option("--size", type=int, default=10, help="Results on a page [10].")
@click.option("--complete", metavar="PREFIX", help="Instead: keywords that begin so.")
@click.option("--related", metavar="KEYWORD", help="Instead: keywords that go with this one.")
@click.option("--similar", metavar="ID", help="Instead: documents like this one.")
@shared.scope_option
@shared.json_flag
@shared.engine_options
def search(index: str, text: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Search an enrolled index, with keyword facets."""
    from indexer.engine.search.searcher import Searcher

    searcher = Searcher(index, scope=given["scope"], state=shared.open_state(given))
    if given["complete"] is not None or given["related"]:
        found = (
            searcher.related(given["related"])
            if given["related"]
            else searcher.complete(given["complete"])
        )
        shared.print_json(found) if as_json else click.echo(shared.printable("\n".join(found)))
    elif given["similar"]:
        hits = searcher.similar(given["similar"], size=given["size"])
        shared.print_json([hit.to_json() for hit in hits]) if as_json else print_hits(hits)
    else:
        results = searcher.search(
            " ".join(text), **shared.chosen(given, "facets", "match", "groups", "page", "size")
        )
        shared.print_json(results.to_json()) if as_json else print_results(results)


@click.command()
@shared.index_argument
@click.option("--back", type=click.IntRange(0, 999), default=0, help="That many rebuilds ago.")
@shared.json_flag
@click.option("--csv", "as_csv", is_flag=True, help="Print the keywords as CSV.")
@shared.scope_option
@shared.engine_options
def summary(index: str, back: int, as_json: bool, as_csv: bool, **given: Any) -> None:
    """What the corpus is about, as of the last rebuild, and what changed."""
    from indexer.engine.search.searcher import Searcher
    from indexer.engine.store.summary import SUMMARY_COLUMNS
    from indexer.files.tables import write_table

    kept = Searcher(index, scope=given["scope"], state=shared.open_state(given)).summaries(back + 1)
    if len(kept) <= back:
        raise InputError(f"{index} has {len(kept)} summaries so far; kpindex rebuild makes one")
    found = kept[back]
    if as_json:
        shared.print_json(asdict(found))
    elif as_csv:
        write_table(sys.stdout, SUMMARY_COLUMNS, found.rows())
    else:
        click.echo(f"{found.documents:,} documents at {found.time}")
        shared.print_table(SUMMARY_COLUMNS[:5], [row[:5] for row in found.rows()[:30]])
        for row in *found.trends, *found.groups:
            click.echo(shared.printable(f"{row.name}: {_counted(row.keywords)}"))
        if found.boilerplate:
            click.echo("Boilerplate, which gives no tags:")
            rows = [[wording.documents, wording.text] for wording in found.boilerplate[:30]]
            shared.print_table(["documents", "wording"], rows)


COMMANDS = search, summary
