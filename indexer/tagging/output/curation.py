"""People's decisions about phrases, as an ordered list of rules. Undoing one removes it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, get_args

import numpy as np

from indexer.arrays import Array
from indexer.errors import FormatError, InputError
from indexer.formats import Format, Json, check_version
from indexer.text.batch import phrase_keys
from indexer.text.keys import concept_key
from indexer.text.languages.codes import usual_code

MOST_PHRASES = 200_000
LONGEST_PHRASE = 200
Action = Literal["block", "merge", "label", "prefer", "restrict"]
_VOCABULARY_ACTIONS = ("prefer", "restrict")
_ACRONYM = re.compile(r"(?:[A-Z]\.?){2,6}s?")


def is_phrase(text: str) -> bool:
    return len(text) <= LONGEST_PHRASE and any(map(str.isalnum, text))


class Vocabulary(list[list[str]]):
    """The entries of a vocabulary file, with what Rule keeps about their languages."""

    def __init__(self, translates_labels: bool) -> None:
        super().__init__()
        self.languages: list[list[str]] = []
        self.translates_labels = translates_labels


@dataclass(frozen=True)
class Rule:
    """One decision that people made about some phrases.

    Each entry is a label followed by its other spellings and synonyms. block drops them all;
    merge and label give them the first; prefer and restrict do that too, and make the entries a
    controlled vocabulary, in place of any earlier one.

    languages, if given, has a code for each phrase, which then matches only in documents of that
    language; "" stands for all. With translates_labels, a document gets an entry's first phrase
    in its own language, where there is one.
    """

    action: Action
    entries: tuple[tuple[str, ...], ...]
    languages: tuple[tuple[str, ...], ...] = ()
    translates_labels: bool = False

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
            if not is_phrase(phrase):
                raise InputError(
                    f"{phrase[:60]!r} is not a phrase of 1 to {LONGEST_PHRASE} characters"
                )
        if isinstance(entries, Vocabulary) and any(map(any, entries.languages)):
            languages = tuple(map(tuple, entries.languages))
            return cls(action, tidy, languages, entries.translates_labels)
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


def _without_languages(stored: Json) -> Json:
    """Format 1 knew no languages, and passed over any other key that people put in a rule."""
    known = ("action", "entries")
    return {"rules": [{key: rule[key] for key in known if key in rule} for rule in stored["rules"]]}


CURATION_FORMAT = Format("the curation file", 2, CurationFile, upgrades={1: _without_languages})


def rules_to_json(rules: Sequence[Rule]) -> Json:
    """A rule with no languages is written without their keys."""
    stored = CURATION_FORMAT.dump(CurationFile(tuple(rules)))["rules"]
    terse = [{key: value for key, value in rule.items() if value} for rule in stored]
    return {"format": CURATION_FORMAT.version, "rules": terse}


def rules_from_json(stored: Any) -> tuple[Rule, ...]:
    """Raises FormatError for a newer file, and InputError for a malformed one."""
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise InputError("not a curation file: make one with kpindex curate export")
    version = check_version(CURATION_FORMAT.name, stored["format"], CURATION_FORMAT.version)
    try:
        file = CURATION_FORMAT.load({"rules": stored.get("rules")}, version)
    except FormatError as error:
        raise InputError(str(error)) from error
    return tuple(map(_checked, file.rules))


def _checked(rule: Rule) -> Rule:
    if rule.languages and list(map(len, rule.languages)) != list(map(len, rule.entries)):
        raise InputError("a curation rule needs one language for each phrase, or no languages")
    return replace(rule, entries=Rule.of(rule.action, rule.entries).entries)


class Curation:
    """The combined effect of the rules in one language, by concept key.

    vocabulary holds the keys of all the vocabulary's phrases, whatever their language; whether
    one of them matches is for in_vocabulary to say.
    """

    def __init__(self, rules: Sequence[Rule], language: str) -> None:
        self.labels: dict[str, str] = {}
        self.blocked: set[str] = set()
        self.vocabulary: set[str] = set()
        self.is_exclusive = False
        self._language = language
        self._vocabulary_phrases: list[str] = []
        self._vocabulary_keys: set[str] = set()
        # The same two without the vocabulary's acronyms: "cat" is not "CAT".
        self._word_labels: dict[str, str] = {}
        self._word_keys: set[str] = set()
        vocabularies = [rule for rule in rules if rule.action in _VOCABULARY_ACTIONS]
        for rule in rules:
            if rule.action == "block":
                self.blocked.update(self._key(text) for entry in rule.entries for text in entry)
            elif rule.action not in _VOCABULARY_ACTIONS:
                new = {self._key(text): entry[0] for entry in rule.entries for text in entry}
                self._rename(new, new)
            elif rule is vocabularies[-1]:
                self._adopt(rule)

    def label_for(self, key: str, spelling: str) -> str | None:
        """People's label for a phrase. An empty spelling stands for any."""
        return (self._word_labels if _is_word(spelling) else self.labels).get(key)

    def in_vocabulary(self, key: str, spelling: str) -> bool:
        return key in (self._word_keys if _is_word(spelling) else self._vocabulary_keys)

    def _key(self, text: str) -> str:
        return concept_key(text, self._language)

    def _adopt(self, rule: Rule) -> None:
        phrases = [text for entry in rule.entries for text in entry]
        self.vocabulary = set(map(self._key, phrases))
        self.is_exclusive = rule.action == "restrict"
        labels = _labels_by_phrase(rule, usual_code(self._language))
        has_acronyms = not _is_in_capitals(phrases)
        words: dict[str, str] = {}
        acronyms: dict[str, str] = {}
        for text, label in labels:
            found = acronyms if has_acronyms and _ACRONYM.fullmatch(text) else words
            found[self._key(text)] = label
        self._vocabulary_phrases = [text for text, _ in labels]
        self._vocabulary_keys, self._word_keys = {*words, *acronyms}, set(words)
        self._rename(words | acronyms, words)

    def _rename(self, new: Mapping[str, str], new_for_words: Mapping[str, str]) -> None:
        """Earlier merges follow their label when a later rule renames it."""

        def followed(labels: Mapping[str, str]) -> dict[str, str]:
            return {
                key: (new_for_words if _is_word(old) else new).get(self._key(old), old)
                for key, old in labels.items()
            }

        self.labels = {**followed(self.labels), **new}
        self._word_labels = {**followed(self._word_labels), **new_for_words}

    def term_keys(self) -> Array | None:
        """The vocabulary as the candidate finder wants it."""
        if not self._vocabulary_phrases:
            return None
        return np.unique(phrase_keys(self._vocabulary_phrases, self._language))


def _labels_by_phrase(rule: Rule, language: str) -> list[tuple[str, str]]:
    """Each phrase that holds in the language, with its label. Preferred ones come last, to win."""
    preferred, alternatives = [], []
    for at, entry in enumerate(rule.entries):
        codes = rule.languages[at] if rule.languages else [""] * len(entry)
        own = [text for text, code in zip(entry, codes, strict=True) if code in ("", language)]
        if not own:
            continue
        is_translated = rule.translates_labels and language in codes
        label = entry[codes.index(language)] if is_translated else entry[0]
        preferred.append((own[0], label))
        alternatives += [(text, label) for text in own[1:]]
    return alternatives + preferred


def _is_word(spelling: str) -> bool:
    return bool(spelling) and not _ACRONYM.fullmatch(spelling)


def _is_in_capitals(phrases: Sequence[str]) -> bool:
    """Some thesauri write every label in capitals, and their WATER is no acronym."""
    words = [text for text in phrases if _is_word(text)]
    return 2 * sum(map(str.isupper, words)) > len(words)
