"""Curation is kept in the engine, so that all workers share it. The watcher applies a change."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace

from indexer import exact_json
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.state import State
from indexer.engine.sync.corpus import load_rules
from indexer.errors import InputError
from indexer.tagging.output.curation import Rule, rules_to_json


def current_rules(state: State, source: str) -> tuple[Rule, ...]:
    return load_rules(state, state.enrolment(source).curation)


def add_rules(state: State, source: str, rules: Sequence[Rule]) -> None:
    """A rule that is already there moves to the end, where it wins."""
    _edit(state, source, lambda old: [*(rule for rule in old if rule not in rules), *rules])


def undo_rule(state: State, source: str, number: int | None = None) -> Rule:
    """Remove a rule by its number from 1, by default the last."""
    rules = current_rules(state, source)
    if not 1 <= (number := len(rules) if number is None else number) <= len(rules):
        raise InputError(f"there is no rule {number or 'to undo'}: see kpindex curate list")
    undone = rules[number - 1]
    _edit(state, source, lambda old: [rule for rule in old if rule != undone])
    return undone


def _edit(state: State, source: str, edit: Callable[[Sequence[Rule]], Sequence[Rule]]) -> None:
    def changed(enrolment: Enrolment) -> Enrolment:
        packed = exact_json.dumps(rules_to_json(edit(load_rules(state, enrolment.curation))))
        owner = f"{enrolment.token}-curation"
        return replace(
            enrolment, curation=state.put_blob(f"{owner}-{secrets.token_hex(4)}", packed, owner)
        )

    state.change(source, changed)
