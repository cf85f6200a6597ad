"""curate: block, merge, label, and controlled vocabularies."""

import json
from collections.abc import Iterable
from typing import Any

import click

from indexer.cli import shared
from indexer.cli.shared import Given

_on_index = shared.together(shared.index_argument, shared.engine_options)


@click.group()
def curate() -> None:
    """Block, merge and label phrases. The workers carry a change to the documents."""


def _add(index: str, action: str, entries: Iterable[Iterable[str]], given: Given) -> None:
    from indexer.engine.admin.curation import add_rules
    from indexer.tagging.output.curation import Rule

    rule = Rule.of(action, entries)
    add_rules(shared.open_state(given), index, [rule])
    shared.say(f"Added: {rule}. Take it back with kpindex curate undo {index}")


@curate.command()
@_on_index
@click.argument("phrases", nargs=-1, required=True)
def block(index: str, phrases: tuple[str, ...], **given: Any) -> None:
    """Never use these whole phrases."""
    _add(index, "block", [phrases], given)


@curate.command()
@_on_index
@click.argument("label")
@click.argument("synonyms", nargs=-1, required=True)
def merge(index: str, label: str, synonyms: tuple[str, ...], **given: Any) -> None:
    """Use LABEL in place of its SYNONYMS."""
    _add(index, "merge", [[label, *synonyms]], given)


@curate.command("label")
@_on_index
@click.argument("phrase")
@click.argument("label")
def choose_label(index: str, phrase: str, label: str, **given: Any) -> None:
    """Write PHRASE as LABEL."""
    _add(index, "label", [[label, phrase]], given)


@curate.command()
@_on_index
@click.argument("file")
@click.option(
    "--exclusive", is_flag=True, help="Use no other phrase. By default its phrases are preferred."
)
@click.option("--language", help="Of a concept's labels, the one to show [the document's own].")
@shared.encoding_option
def vocabulary(index: str, file: str, exclusive: bool, language: str | None, **given: Any) -> None:
    """Use a controlled vocabulary: a table (label, alternatives), a list or SKOS."""
    from indexer.files.vocabularies import read_vocabulary

    _add(
        index,
        "restrict" if exclusive else "prefer",
        read_vocabulary(file, language, given["encoding"]),
        given,
    )


@curate.command("list")
@_on_index
def list_rules(index: str, **given: Any) -> None:
    """The rules, numbered; a later one wins."""
    from indexer.engine.admin.curation import current_rules

    for number, rule in enumerate(current_rules(shared.open_state(given), index), 1):
        click.echo(shared.printable(f"{number}. {rule}"))


@curate.command()
@_on_index
@click.argument("number", type=int, required=False)
def undo(index: str, number: int | None, **given: Any) -> None:
    """Take back a rule, by default the last."""
    from indexer.engine.admin.curation import undo_rule

    shared.say(f"Undone: {undo_rule(shared.open_state(given), index, number)}")


@curate.command()
@_on_index
def export(index: str, **given: Any) -> None:
    """Print the rules as JSON."""
    from indexer.engine.admin.curation import current_rules
    from indexer.tagging.output.curation import rules_to_json

    rules = rules_to_json(current_rules(shared.open_state(given), index))
    click.echo(json.dumps(rules, ensure_ascii=False, indent=1))


@curate.command("import")
@_on_index
@click.argument("file")
def import_rules(index: str, file: str, **given: Any) -> None:
    """Add the rules of an exported file."""
    from indexer.engine.admin.curation import add_rules
    from indexer.files.vocabularies import read_rules

    rules = read_rules(file)
    add_rules(shared.open_state(given), index, rules)
    shared.say(f"Imported {len(rules)} rules.")


COMMANDS = (curate,)
