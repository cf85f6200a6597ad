"""Options and small helpers that several commands share."""

import json
import sys
from collections.abc import Callable
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, get_args

import click

from indexer.connection import Connection
from indexer.errors import InputError
from indexer.tagging.options import Method, Norm, Options, Reranker, Weighting

if TYPE_CHECKING:
    from indexer.engine.store.state import State
    from indexer.files.records import Layout
    from indexer.text.document import Document

Decorator = Callable[[Any], Any]
Given = dict[str, Any]


def option(flag: str, *names: str, **settings: Any) -> Decorator:
    """An option that KPINDEX_FLAG can also set."""
    variable = "KPINDEX_" + flag.partition("/")[0].lstrip("-").replace("-", "_").upper()
    return click.option(flag, *names, envvar=variable, **settings)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _names(_: Any, __: Any, text: str | None) -> tuple[str, ...] | None:
    names = tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))
    if text is not None and not names:
        raise click.BadParameter("give names, separated by commas")
    return names or None


def _number_or_word(_: Any, __: Any, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


def _query(_: Any, __: Any, text: str | None) -> Any:
    if not text or not text.lstrip().startswith("{"):
        return text and {"query_string": {"query": text}}
    try:
        query = json.loads(text)
    except ValueError as error:
        raise click.BadParameter(f"not valid JSON: {error}") from error
    return query.get("query", query)


engine_options = together(
    option("--url", help="The engine [http://localhost:9200]."),
    option("--api-key", help="Better given as KPINDEX_API_KEY, which ps does not show."),
    option("--username", help="[elastic]"),
    option("--password", help="Better given as KPINDEX_PASSWORD."),
    option("--ca-cert", type=click.Path(exists=True, dir_okay=False), help="The engine's CA."),
    option("--broker", help="Redis or Valkey [redis://localhost:6379/0]."),
    option("--prefix", help="Begins the names of our indices and queues [kpindex]."),
)
index_argument = click.argument("index")
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
fields_option = option("--fields", callback=_names, help="Text fields, title first [title,body].")
labels_option = option(
    "--labels", metavar="FIELD", help="The field with keywords that people assigned."
)
scope_field_option = option(
    "--scope-field", help="Keeps neighbours, labels and summaries within a tenant."
)
scope_option = option("--scope", help="The tenant, on an index with --scope-field.")
query_option = option(
    "--query", callback=_query, help="Only these documents: JSON, or a query string."
)
language_option = option("--language", help="A code such as en or ja [auto].")
model_option = option("--model", multiple=True, metavar="DIR", help="A folder from kpindex train.")
encoding_option = option("--encoding", help="For files that are not Unicode [cp1252 or cp932].")
layout_options = together(fields_option, option("--id-field", help="[id]"), encoding_option)
sample_options = together(
    option("--index", help="Read a sample of this index, in place of files."),
    option("--sample", type=click.IntRange(1), default=1000, help="How many documents [1000]."),
    query_option,
)
method_option = option(
    "--method", type=click.Choice(get_args(Method)), help="[the language's best]"
)
tuning_options = together(
    language_option,
    model_option,
    option(
        "--present-only/--with-absent", default=None, help="Leave out phrases that the text lacks."
    ),
    option(
        "--weighting", type=click.Choice(get_args(Weighting)), help="Eq. 2's term weight [log1p]."
    ),
    option("--norm", type=click.Choice(get_args(Norm)), help="Eq. 2's norm [l2]."),
    option("--neighbours", callback=_number_or_word, metavar="N|all", help="[20; fast: 0]"),
    option(
        "--min-count",
        callback=_number_or_word,
        metavar="N|auto",
        help="Similarity vocabulary [auto].",
    ),
    option("--reranker", type=click.Choice(get_args(Reranker)), help="For the full method [set]."),
    option("--dense/--no-dense", default=None, help="Fuse in dense neighbours [on]."),
)


def chosen(given: Given, *names: str) -> Given:
    return {name: given[name] for name in names if given.get(name) is not None}


def connection_of(given: Given) -> Connection:
    return Connection(**chosen(given, *(setting.name for setting in fields(Connection))))


def open_state(given: Given) -> "State":
    from indexer.engine.client.dialect import connect
    from indexer.engine.store.state import State

    return State(connect(connection_of(given)))


def options_of(given: Given, base: Options | None = None) -> Options:
    from indexer.text.languages import check_language

    options = replace(
        base or Options(), **chosen(given, *(setting.name for setting in fields(Options)))
    )
    return replace(options, language=check_language(options.language))


def layout_of(given: Given) -> "Layout":
    from indexer.files.records import Layout

    return Layout(**chosen(given, *(setting.name for setting in fields(Layout))))


def documents_of(given: Given) -> list["Document"]:
    """From files, standard input or a sample of an index."""
    from indexer.files.records import read_documents

    files, layout = given["files"], layout_of(given)
    if files or not given.get("index"):
        if not files and sys.stdin.isatty():
            raise InputError("give files, a folder, - for standard input, or --index")
        return read_documents(files or ["-"], layout)
    from indexer.engine.source.indices import View
    from indexer.engine.source.sampling import sample_documents
    from indexer.text.document import Document

    names = layout.fields, layout.labels, layout.scope_field
    view = View(
        open_state(given).engine, [given["index"]], [given["query"]] if given["query"] else []
    )
    read = [name for name in (*layout.fields, layout.labels, layout.scope_field) if name]
    hits = sample_documents(view, given["sample"], read)
    documents = [Document.from_record(hit["_id"], hit.get("_source", {}), *names) for hit in hits]
    if documents and not any(document.passages for document in documents):
        raise InputError(
            f"{given['index']} has no text in {', '.join(layout.fields)}; check --fields"
        )
    return documents


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def printable(text: str) -> str:
    """Documents' text must not drive the terminal."""
    return "".join(c if c.isprintable() or c in "\n\u3000" else " " for c in text)


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def print_table(header: list[str], rows: list[list[Any]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(table)
