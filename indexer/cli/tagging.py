"""tag and keywords."""

import gc
import json
import sys
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from indexer.cli import shared
from indexer.cli.shared import Given, option

if TYPE_CHECKING:
    from indexer.tagging.output.curation import Rule
    from indexer.tagging.results import TaggedDocument
    from indexer.tagging.tagger import Tagger

_reading = shared.together(
    click.argument("files", nargs=-1),
    shared.method_option,
    shared.layout_options,
    shared.labels_option,
    shared.scope_field_option,
    shared.tuning_options,
    option("--curation", metavar="FILE", help="Rules from kpindex curate export."),
    option("--vocabulary", metavar="FILE", help="A controlled vocabulary: a table, list or SKOS."),
    option("--exclusive", is_flag=True, help="Use no phrase outside the vocabulary."),
    option("--jobs", type=click.IntRange(1), help="Processes [all cores]."),
)
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


def _rules(given: Given) -> list["Rule"]:
    if given["exclusive"] and not given["vocabulary"]:
        raise click.UsageError("--exclusive needs --vocabulary")
    if not given["curation"] and not given["vocabulary"]:
        return []
    from indexer.files.vocabularies import read_rules, read_vocabulary
    from indexer.tagging.output.curation import Rule

    rules = list(read_rules(given["curation"])) if given["curation"] else []
    if given["vocabulary"]:
        entries = read_vocabulary(given["vocabulary"], encoding=given["encoding"])
        rules.append(Rule.of("restrict" if given["exclusive"] else "prefer", entries))
    return rules


def _tagger(given: Given) -> "Tagger":
    from indexer.tagging.parallel import available_cores
    from indexer.tagging.tagger import Tagger

    # Tagging makes many small objects and next to no cycles.
    gc.set_threshold(200_000)
    return Tagger(
        model=given["model"],
        curation=_rules(given),
        processes=given["jobs"] or available_cores(),
        **asdict(shared.options_of(given)),
    )


def _json_lines(results: list["TaggedDocument"]) -> str:
    return "".join([_encode(result.to_json()) + "\n" for result in results])


@click.command()
@option("--top", type=int, help="Phrases for each document [up to 10, above a floor].")
@_reading
@shared.sample_options
@shared.engine_options
def tag(**given: Any) -> None:
    """Tag files, with no server. Prints a line of JSON for each document."""
    from indexer.files.limits import within_memory
    from indexer.files.records import notice_cut

    tagger, documents = _tagger(given), shared.documents_of(given)
    if not documents:
        shared.say("There are no documents to tag.")
    if given["index"] and not given["files"]:  # the readers of files say so themselves
        notice_cut(documents)
    with within_memory("these documents"):
        for lines in tagger.stream(documents, _json_lines):
            sys.stdout.write(lines)
            sys.stdout.flush()


@click.command()
@click.option("--top", "count", type=click.IntRange(1), default=50, help="How many [50].")
@shared.json_flag
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@option("--index", help="An enrolled index, in place of files.")
@shared.scope_option
@_reading
@shared.engine_options
def keywords(count: int, as_json: bool, as_csv: bool, **given: Any) -> None:
    """The keywords of a whole corpus."""
    if given["index"] and not given["files"]:
        if given["vocabulary"]:
            raise click.UsageError("give an index its vocabulary with kpindex curate vocabulary")
        from indexer.engine.search.searcher import Searcher

        found = Searcher(
            given["index"], scope=given["scope"], state=shared.open_state(given)
        ).keywords(count)
        if not found:
            shared.say("No keywords are published yet: see kpindex status.")
    else:
        from indexer.files.limits import within_memory

        documents = shared.documents_of(given)
        if given["scope"] is not None:
            documents = [document for document in documents if document.scope == given["scope"]]
        elif given["scope_field"]:
            raise click.UsageError(
                "keywords are kept apart by --scope-field: name one with --scope"
            )
        with within_memory("these documents"):
            found = _tagger(given).keywords(documents, count)
    rows = [[k.keyword, round(k.score, 3), k.documents, k.language] for k in found]
    header = ["keyword", "score", "documents", "language"]
    if as_json:
        for keyword in found:
            shared.print_json(asdict(keyword))
    elif as_csv:
        from indexer.files.tables import write_table

        write_table(sys.stdout, header, rows)
    else:
        shared.print_table(header, rows)


COMMANDS = tag, keywords
