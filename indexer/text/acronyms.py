"""Acronyms that a text defines, as in "hidden Markov model (HMM)" or the other way round."""

import re

_ACRONYM = r"[A-Z][A-Za-z]{0,6}[A-Z]s?"
_BRACKETED = re.compile(rf"\((?:({_ACRONYM}|(?:[A-Z]\.){{2,6}})|([^\W\d][\w' -]{{6,80}}))\)")
_ENDS_IN_ACRONYM = re.compile(rf"\b({_ACRONYM})$")
_WORD = re.compile(r"[A-Za-zÀ-ž]+")
_IS_PLAIN = re.compile(r"[A-Za-zÀ-ž' -]+").fullmatch
_SKIPPED = frozenset("of and for the to in on de del des du la l d y et e da do für und".split())
_MOST_DEFINITIONS = 20


def defined_acronyms(text: str) -> dict[str, str]:
    """Each acronym whose letters are the initials of the words beside it."""
    definitions: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        before = text[max(0, match.start() - 120) : match.start()].rstrip()
        if match[1]:
            short, words = match[1].replace(".", ""), before
        elif acronym := _ENDS_IN_ACRONYM.search(before[-10:]):
            short, words = acronym[1], match[2]
        else:
            continue
        if long_form := _spelt_out(short, words):
            definitions[short] = long_form
        if len(definitions) == _MOST_DEFINITIONS:
            break
    return definitions


def initials(phrase: str) -> str:
    return "".join(word[0] for word in _WORD.findall(phrase.lower()) if word not in _SKIPPED)


def _spelt_out(acronym: str, text: str) -> str | None:
    """The last words of the text, if the acronym is their initials."""
    letters = list(acronym.removesuffix("s").lower())
    for word in reversed(list(_WORD.finditer(text))):
        if word[0][0].lower() == letters[-1]:
            letters.pop()
        elif word[0].lower() not in _SKIPPED:
            return None
        if not letters:
            long_form = text[word.start() :]
            return " ".join(long_form.split()) if _IS_PLAIN(long_form) else None
    return None
