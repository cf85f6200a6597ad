"""People's decisions about phrases, as an ordered list of rules. Undoing one removes it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, get_args

import numpy as np

from indexer.arrays import Array
from indexer.errors import FormatError, InputError
from indexer.formats import Format, Json, check_version
from indexer.text.batch import phrase_keys
from indexer.text.keys import concept_key

MOST_PHRASES = 200_000
Action = Literal["block", "merge", "label", "prefer", "restrict"]


@dataclass(frozen=True)
class Rule:
    """One decision that people made about some phrases.

    Each entry is a label followed by its other spellings and synonyms. block drops them all;
    merge and label give them the first; prefer and restrict do that too, and make the entries a
    controlled vocabulary, in place of any earlier one.
    """

    action: Action
    entries: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, action: Any, entries: Iterable[Iterable[Any]]) -> "Rule":
        if action not in get_args(Action):
            raise InputError(f"unknown curation action {action!r}")
        tidy = tuple(tuple(" ".join(str(text).split()) for text in entry) for entry in entries)
        phrases = [phrase for entry in tidy for phrase in entry]
        if not 0 < len(phrases) <= MOST_PHRASES or not all(tidy):
            raise InputError(f"a rule takes from 1 to {MOST_PHRASES:,} phrases")
        if action == "merge" and min(map(len, tidy)) < 2:
            raise InputError("merge takes a label and at least one synonym")
        for phrase in phrases:
            if len(phrase) > 200 or not concept_key(phrase, "en"):
                raise InputError(f"{phrase[:60]!r} is not a phrase of 1 to 200 characters")
        return cls(action, tidy)

    def __str__(self) -> str:
        if len(self.entries) > 1:
            return f"{self.action} {len(self.entries):,} entries"
        label, *others = self.entries[0]
        if self.action == "block" or not others:
            return f"{self.action} {', '.join(self.entries[0])}"
        return f"{self.action} {', '.join(others)} as {label}"


@dataclass(frozen=True)
class CurationFile:
    """The schema of exported rules, and of those that an index stores."""

    rules: tuple[Rule, ...]

    # A file that was edited by hand may give a phrase such as 5 or 802.11 without quotes.
    __pydantic_config__: ClassVar[Json] = {"coerce_numbers_to_str": True}


CURATION_FORMAT = Format("the curation file", version=1, schema=CurationFile, upgrades={})


def rules_to_json(rules: Sequence[Rule]) -> Json:
    return {"format": CURATION_FORMAT.version, **CURATION_FORMAT.dump(CurationFile(tuple(rules)))}


def rules_from_json(stored: Any) -> tuple[Rule, ...]:
    """Raises FormatError for a newer file, and InputError for a malformed one."""
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise InputError("not a curation file: make one with kpindex curate export")
    version = check_version(CURATION_FORMAT.name, stored["format"], CURATION_FORMAT.version)
    try:
        file = CURATION_FORMAT.load({"rules": stored.get("rules")}, version)
    except FormatError as error:
        raise InputError(str(error)) from error
    return tuple(Rule.of(rule.action, rule.entries) for rule in file.rules)


class Curation:
    """The combined effect of the rules in one language, by concept key."""

    def __init__(self, rules: Sequence[Rule], language: str) -> None:
        self.labels: dict[str, str] = {}
        self.blocked: set[str] = set()
        self.vocabulary: set[str] = set()
        self.is_exclusive = False
        self._language = language
        self._vocabulary_phrases: list[str] = []
        last_vocabulary = next(
            (r for r in reversed(rules) if r.action in ("prefer", "restrict")), 0
        )
        for rule in rules:
            if rule.action == "block":
                self.blocked.update(self._key(text) for entry in rule.entries for text in entry)
            elif rule.action in ("merge", "label") or rule is last_vocabulary:
                self._rename({self._key(text): e[0] for e in rule.entries for text in e})
            if rule is last_vocabulary:
                self._vocabulary_phrases = [text for entry in rule.entries for text in entry]
                self.vocabulary = set(map(self._key, self._vocabulary_phrases))
                self.is_exclusive = rule.action == "restrict"

    def _key(self, text: str) -> str:
        return concept_key(text, self._language)

    def _rename(self, new: Mapping[str, str]) -> None:
        """Earlier merges follow their label when a later rule renames it."""
        self.labels = {key: new.get(self._key(old), old) for key, old in self.labels.items()}
        self.labels.update(new)

    def term_keys(self) -> Array | None:
        """The vocabulary as the candidate finder wants it."""
        if not self._vocabulary_phrases:
            return None
        return np.unique(phrase_keys(self._vocabulary_phrases, self._language))
