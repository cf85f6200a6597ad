"""Edit an enrolment's curation rules. The watcher carries a change to the documents."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.rules import load_rules, store_rules
from indexer.engine.store.state import State
from indexer.errors import InputError
from indexer.tagging.output.curation import Rule


def current_rules(state: State, source: str) -> tuple[Rule, ...]:
    return load_rules(state.blobs, state.enrolment(source).curation)


def add_rules(state: State, source: str, rules: Sequence[Rule]) -> None:
    """A rule that is already there moves to the end, where it wins."""
    _edit(state, source, lambda old: [*(rule for rule in old if rule not in rules), *rules])


def undo_rule(state: State, source: str, number: int | None = None) -> Rule:
    """Remove a rule by its number from 1, by default the last."""
    rules = current_rules(state, source)
    number = len(rules) if number is None else number
    if not 1 <= number <= len(rules):
        raise InputError(f"there is no rule {number or 'to undo'}: see kpindex curate list")
    undone = rules[number - 1]
    _edit(state, source, lambda old: [rule for rule in old if rule != undone])
    return undone


def _edit(state: State, source: str, edit: Callable[[Sequence[Rule]], Sequence[Rule]]) -> None:
    def changed(enrolment: Enrolment) -> Enrolment:
        rules = edit(load_rules(state.blobs, enrolment.curation))
        return replace(enrolment, curation=store_rules(state.blobs, enrolment, rules))

    state.change(source, changed)
