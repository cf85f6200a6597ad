"""A vocabulary's concepts as files give them, and as a curation rule takes them."""

from collections.abc import Iterable
from typing import NamedTuple

from indexer.files.notices import counted, listed, notify
from indexer.tagging.output.curation import LONGEST_PHRASE, Vocabulary, is_phrase
from indexer.text.languages.codes import usual_code

_USUAL_LANGUAGE = "en"


class Term(NamedTuple):
    """One name of a concept. Without a language, it holds in all."""

    text: str
    language: str = ""


class Concept(NamedTuple):
    """A concept's preferred labels, one for each language, and its other names."""

    preferred: list[Term]
    alternatives: list[Term]


def as_vocabulary(path: str, concepts: Iterable[Concept], shown: str | None) -> Vocabulary:
    """shown is the language whose labels every document gets; without it, each gets its own."""
    first = (shown or _USUAL_LANGUAGE).lower()

    def order(term: Term) -> tuple[bool, bool, bool]:
        language = term.language.lower()
        return language != first, usual_code(language) != usual_code(first), bool(language)

    vocabulary, unusable = Vocabulary(translates_labels=shown is None), []
    for concept in concepts:
        terms = []
        for term in sorted(concept.preferred, key=order) + concept.alternatives:
            if is_phrase(text := " ".join(term.text.split())):
                terms.append(Term(text, usual_code(term.language)))
            elif text:
                unusable.append(text)
        if distinct := list(dict.fromkeys(terms)):
            vocabulary.append([term.text for term in distinct])
            vocabulary.languages.append([term.language for term in distinct])
    if unusable:
        notify(
            f"{path}: skipped {counted(len(unusable), 'label')} with no word or over "
            f"{LONGEST_PHRASE} characters: {listed(unusable, 3)}"
        )
    return vocabulary
