"""Acronyms that a text defines, as in "hidden Markov model (HMM)"."""

import re

_BRACKETED = re.compile(r"\(([A-Z][A-Za-z]{0,6}[A-Z]s?)\)")
_WORD = re.compile(r"[A-Za-z]+")
_SKIPPED = frozenset("of and for the to in on".split())
_MOST_DEFINITIONS = 20


def defined_acronyms(text: str) -> dict[str, str]:
    """Each acronym whose letters are the initials of the words just before it."""
    definitions: dict[str, str] = {}
    for match in _BRACKETED.finditer(text):
        before = text[max(0, match.start() - 120) : match.start()].rstrip()
        letters = list(match[1].removesuffix("s").lower())
        for word in reversed(list(_WORD.finditer(before))):
            if word[0][0].lower() == letters[-1]:
                letters.pop()
            elif word[0].lower() not in _SKIPPED:
                break
            if not letters:
                long_form = before[word.start() :]
                if re.fullmatch(r"[A-Za-z' -]+", long_form):
                    definitions[match[1]] = " ".join(long_form.split())
                break
        if len(definitions) == _MOST_DEFINITIONS:
            break
    return definitions
