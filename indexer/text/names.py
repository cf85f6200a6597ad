"""Names of several tokens: "E. coli", "vitamin A" and "Freedom of Information Act"."""

import re
from typing import TYPE_CHECKING

import numpy as np

from indexer.arrays import Array
from indexer.text import english
from indexer.text.english_vocabulary import is_common_word
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape

if TYPE_CHECKING:
    from indexer.text.batch import TokenBatch

_SHORTEST_NAME, LONGEST_NAME = 3, 8
# Over one letter for each token: Capitalised, of, the, and (or a preposition), a bound dot.
_NAME = re.compile(rb"C(?=[^ ]{2})[C.]*+(?:[oa]t?C[C.]*+)*+")
_NAME_WITHOUT_AND = re.compile(rb"C[C.]*+(?:ot?C[C.]*+)*+")


def bind_abbreviations(tokens: "TokenBatch") -> None:
    """The dot in "E. coli", "John F. Kennedy" or "St. Louis" ends no sentence and no name."""
    kind, shape, length = tokens.kind, tokens.shape, tokens.records["length"]
    is_short = (length <= 2) & ((shape == Shape.UPPER) | (shape == Shape.CAPITALISED))
    at = np.flatnonzero(is_short[:-2] & (kind[1:-1] == Kind.SENTENCE_END))
    for first in at[tokens.end[at] == tokens.start[at + 1]].tolist():
        before, short, dot, after = tokens.words(first - 1, first + 3)
        if dot == "." and _continues_name(before, short, after, kind[first + 2] == Kind.WORD):
            kind[first : first + 2] = Kind.WEAK, Kind.JOINT
            tokens.is_bound[first + 1 : first + 3] = True


def _continues_name(before: str, short: str, after: str, is_word_after: bool) -> bool:
    if len(short) > 1:
        return short in english.PLACE_ABBREVIATIONS and is_word_after and after.istitle()
    if before.lower() in english.LETTERED_NOUNS:
        return False
    if len(after) == 1:  # J. K. Rowling
        return after.isupper() and after not in "AI"
    if after.islower():
        return is_word_after and after.isalpha()
    # After a word in lower case, as in "written in C. Python is", it may end a sentence.
    follows_name = not before.islower()
    is_surname = after.istitle() and not is_common_word(after)
    return is_word_after and is_surname and follows_name


def bind_letters(tokens: "TokenBatch") -> None:
    """The letter of "vitamin A" or "type I" is no article or pronoun, and begins no phrase."""
    is_letter = (tokens.records["length"] == 1) & (tokens.shape == Shape.UPPER)
    for at in np.flatnonzero(is_letter & np.roll(tokens.kind == Kind.WORD, 1)).tolist():
        noun, letter, after = tokens.words(at - 1, at + 2)
        is_lettered = noun.lower() in english.LETTERED_NOUNS
        if tokens.kind[at] == Kind.STOP:
            ends_phrase = tokens.kind[at + 1] <= Kind.CONNECTOR
            is_in_running_text = noun.islower() and after.islower()
            is_lettered |= letter == "A" and (ends_phrase or is_in_running_text)
            is_lettered |= noun.istitle() and tokens.kind[at + 1] <= Kind.PUNCTUATION
        if is_lettered and not tokens.is_bound[at + 1]:
            tokens.kind[at] = Kind.WEAK
            tokens.role[at] = Role.AFTER_NOUN


def with_latin_opening(tokens: "TokenBatch", first: Array) -> Array:
    """Where phrases begin once "vitro" has its "in" back, and "priori" its "a".

    As candidates they begin after the stop word, which is how the models know them.
    """
    for opening, seconds in english.LATIN_PHRASES.items():
        is_cut = tokens.is_one_of(seconds.split(), first) & tokens.is_one_of([opening], first - 1)
        first = first - is_cut
    return first


def find_names(tokens: "TokenBatch") -> tuple[Array, Array]:
    """The first token and the size of each English name whose pieces mean little alone."""
    if tokens.language.code != "en":
        return np.zeros(0, int), np.zeros(0, int)
    first, size = _capitalised_names(tokens)
    is_letter = (tokens.kind == Kind.WEAK) & ~tokens.has(Role.OPENS)
    lettered = np.flatnonzero(is_letter[1:] & ~tokens.is_bound[:-1])
    return np.append(lettered, first), np.append(np.full(len(lettered), 2), size)


def _capitalised_names(tokens: "TokenBatch") -> tuple[Array, Array]:
    letters = np.full(len(tokens), ord(" "), np.uint8)
    letters[(tokens.kind >= Kind.WEAK) & (tokens.shape != Shape.LOWER)] = ord("C")
    letters[tokens.is_bound & (tokens.kind == Kind.JOINT)] = ord(".")
    for letter, spellings in ("o", ["of"]), ("t", ["the"]), ("a", ["and", "&", "for", "on"]):
        letters[tokens.is_one_of(spellings)] = ord(letter)
    letters[tokens.in_title] = ord(" ")
    outline = letters.tobytes()
    names = []
    for match in _NAME.finditer(outline):
        if b"a" in match[0] and not _is_one_name(tokens, *match.span()):
            names += [part.span() for part in _NAME_WITHOUT_AND.finditer(outline, *match.span())]
        else:
            names.append(match.span())
    first, stop = np.array(names, int).reshape(-1, 2).T
    is_kept = (stop - first >= _SHORTEST_NAME) & (stop - first <= LONGEST_NAME)
    is_kept &= tokens.kind[stop - 1] >= Kind.WEAK
    # Other rows of capitals, such as "Senior Data Analyst", have parts that are good tags.
    links = np.append(0, np.cumsum(letters != ord("C")))
    is_institution = tokens.is_one_of(english.INSTITUTION_NOUNS, stop - 1)
    is_kept &= (links[stop] > links[first]) | is_institution
    return first[is_kept], (stop - first)[is_kept]


def _is_one_name(tokens: "TokenBatch", first: int, stop: int) -> bool:
    """Whether "and" or a preposition lies inside a name, and not between two."""
    words = tokens.words(first, stop + 2)
    name, following = words[: stop - first], words[stop - first :]
    initials = "".join(word[0] for word in name if word[0].isupper())
    if following == ["(", initials]:
        return True
    capitalised = [word for word in name if word[0].isupper()]
    institutions = [word for word in capitalised if word.lower() in english.INSTITUTION_NOUNS]
    return len(institutions) == 1 and all(map(is_common_word, capitalised))
