"""The acronyms that have one meaning in a corpus."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from indexer.text.acronyms import initials
from indexer.text.english_vocabulary import is_common_word
from indexer.text.keys import concept_key

if TYPE_CHECKING:
    from indexer.corpus.keywords import Tally

_UNAMBIGUOUS_SHARE = 0.8
_USES_A_WITNESS = 5
_RIVAL_SHARE = 0.5
# The share of uses in lower case from which "CAT" must not take "cat" with it.
_COMMON_WORD_SHARE, _RARE_WORD_SHARE = 0.1, 0.5
_IS_PRONOUNCEABLE = re.compile(r"[^aeiou]{1,2}[aeiouy]\w+|[aeiou]\w*[aeiouy]\w*").fullmatch


def long_forms(tally: "Tally", key_of: Mapping[tuple[str, str], str]) -> dict[str, str]:
    """The concept key of the long form, by that of the acronym.

    The definitions must agree. They must also be frequent enough to account for the acronym's
    uses, or else the long form must be, with no rival that has the same initials.
    """
    uses: Counter[str] = Counter()
    lower_case_uses: Counter[str] = Counter()
    with_initials: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for (language, spelling), count in tally.documents.items():
        key = key_of[language, spelling]
        uses[key] += count
        lower_case_uses[key] += count * spelling.islower()
        if " " in spelling:
            with_initials[language, initials(spelling)].add(key)
    known = set(key_of.values())
    joined = {}
    for language in sorted({language for language, _ in key_of}):
        for letters, meanings in _meanings(tally, language).items():
            short = concept_key(letters.upper(), language)
            long, defined = meanings.most_common(1)[0]
            if not {short, long} <= known or defined <= _UNAMBIGUOUS_SHARE * meanings.total():
                continue
            if lower_case_uses[short] > _share_of_a_word(letters) * uses[short]:
                continue
            rivals = with_initials[language, letters] - {long}
            has_rival = any(uses[rival] > _RIVAL_SHARE * uses[long] for rival in rivals)
            if (defined + (0 if has_rival else uses[long])) * _USES_A_WITNESS >= uses[short]:
                joined[short] = long
    return joined


def _meanings(tally: "Tally", language: str) -> dict[str, Counter[str]]:
    meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (short, long), count in sorted(tally.definitions.items()):
        meanings[short.removesuffix("s").lower()][concept_key(long, language)] += count
    return meanings


def _share_of_a_word(letters: str) -> float:
    if len(letters) < 3 or not _IS_PRONOUNCEABLE(letters):
        return 1
    return _COMMON_WORD_SHARE if is_common_word(letters) else _RARE_WORD_SHARE
