"""One display form for all the spellings of a concept in a corpus."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

from indexer.corpus.acronyms import long_forms
from indexer.text import english
from indexer.text.batch import phrase_keys
from indexer.text.english_vocabulary import is_common_word
from indexer.text.keys import concept_key

if TYPE_CHECKING:
    from indexer.corpus.keywords import Tally

Name = tuple[str, str]  # a language and a spelling

_CLEAR_LEAD = 1.5
_VERB_WEIGHT = 0.2
# Headings add capitals to ordinary words, and nothing takes them from names.
_HEADING_WEIGHT = 1 / 3
_MOST_COMPARED_BY_STEM = 30_000


def choose_display_forms(
    tally: "Tally", previous: Mapping[str, str], by_stem: bool = False
) -> dict[str, str]:
    """For each concept key, the spelling that running text prefers, kept until clearly overtaken.

    "topic model" shares one with "topic modeling", "personalized" with "personalization", and an
    acronym with its long form. Two nouns do so only if by_stem: "organ" is not "organization".
    """
    key_of = {name: concept_key(name[1], name[0]) for name in tally.scores}
    concepts = _Concepts()
    for key, other in (
        *_variants(tally, key_of, by_stem),
        *_case_twins(tally, key_of),
        *long_forms(tally, key_of).items(),
    ):
        concepts.join(key, other)
    return _without_case_twins(_preferred_forms(tally, key_of, concepts, previous))


class _Concepts:
    """Sets of concept keys that share a display form, each known by its leader."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def leader(self, key: str) -> str:
        while key in self._parent:
            key = self._parent[key]
        return key

    def join(self, key: str, other: str) -> None:
        key, other = self.leader(key), self.leader(other)
        if key != other:
            self._parent[key] = other


def _variants(tally: "Tally", key_of: Mapping[Name, str], by_stem: bool) -> list[tuple[str, str]]:
    """Pairs of keys of English phrases that have the same stems and mean the same."""
    names = sorted((n for n in tally.scores if n[0] == "en"), key=lambda n: (-tally.scores[n], n))
    names = names[:_MOST_COMPARED_BY_STEM]
    names.sort(key=lambda name: (_is_verb(name[1]), _is_activity(name[1])))
    stems = phrase_keys([spelling for _, spelling in names], "en").tolist()
    with_stem: defaultdict[int, list[Name]] = defaultdict(list)
    for name, stem in zip(names, stems, strict=True):
        with_stem[stem].append(name)
    pairs = []
    for alike in (alike for alike in with_stem.values() if len(alike) > 1):
        with_words: dict[str, str] = {}
        for name in alike:
            spelling, key = name[1], key_of[name]
            if by_stem or _is_verb(spelling) or _is_activity(spelling):
                pairs.append((key, key_of[alike[0]]))
            else:  # "movies review" and "movie review"
                words = "".join(concept_key(word, "en") for word in spelling.split())
                pairs.append((key, with_words.setdefault(words, key)))
    return pairs


def _is_verb(spelling: str) -> bool:
    """It stands for the noun with the same stem."""
    return len(spelling) > 6 and spelling.endswith(("ed", "ize"))


def _is_activity(spelling: str) -> bool:
    return " " in spelling and spelling.endswith("ing")


def _preferred_forms(
    tally: "Tally", key_of: Mapping[Name, str], concepts: _Concepts, previous: Mapping[str, str]
) -> dict[str, str]:
    groups: defaultdict[str, dict[Name, float]] = defaultdict(dict)
    for name, score in tally.scores.items():
        groups[concepts.leader(key_of[name])][name] = score
    forms = {}
    for scores in groups.values():
        keys = {key_of[name] for name in scores}
        incumbents = {previous[key] for key in keys if key in previous}
        forms.update(dict.fromkeys(sorted(keys), _preferred(scores, incumbents)))
    return forms


def _preferred(scores: Mapping[Name, float], incumbents: set[str]) -> str:
    """The best wording, whatever its capitals; then the best capitals for it."""
    if len(scores) == 1:
        return next(iter(scores))[1]
    wordings: defaultdict[str, float] = defaultdict(float)
    for (_, spelling), score in scores.items():
        wordings[spelling.lower()] += score * (_VERB_WEIGHT if _is_verb(spelling) else 1)
    for wording in wordings.keys() & {spelling.lower() for spelling in incumbents}:
        wordings[wording] *= _CLEAR_LEAD
    best = max(sorted(wordings), key=wordings.__getitem__)
    merits: defaultdict[str, float] = defaultdict(float)
    for (language, spelling), score in scores.items():
        if spelling.lower() == best:
            lead = _CLEAR_LEAD if spelling in incumbents else 1
            merits[spelling] += score * lead * _weight_of_capitals(spelling, language)
    return max(sorted(merits, reverse=True), key=merits.__getitem__)


def _weight_of_capitals(spelling: str, language: str) -> float:
    if language != "en" or spelling.islower():
        return 1
    words = [word for word in spelling.replace("-", " ").split() if word not in english.STOP_WORDS]
    is_shouted = spelling.isupper() and spelling.endswith("S")  # "GPUS" for "GPUs"
    if not is_shouted and not any(word[0].isupper() and is_common_word(word) for word in words):
        return 1
    # A name has capitals throughout, unlike "discrete Fourier Transform".
    return _HEADING_WEIGHT ** (2 if words and words[0].islower() else 1)


def _case_twins(tally: "Tally", key_of: Mapping[Name, str]) -> list[tuple[str, str]]:
    """Pairs of keys that only the case of an acronym's final S keeps apart.

    "TSVS" is "TSVs" in capitals, unless it is frequent and the singular can stand for "TSVs":
    "GPS" is not "GPs".
    """
    pairs = []
    for (language, spelling), key in key_of.items():
        if spelling[-1:] != "s" or not (twin := key_of.get((language, spelling.upper()))):
            continue
        is_rare = tally.scores[language, spelling.upper()] < tally.scores[language, spelling] / 3
        if is_rare or (language, spelling[:-1].upper()) not in key_of:
            pairs.append((twin, key))
    return pairs


def _without_case_twins(forms: Mapping[str, str]) -> dict[str, str]:
    """Shows "GP" where "GPs" would stand beside "GPS"."""
    in_capitals = {form.lower() for form in forms.values() if form.endswith("S")}
    singulars = {
        key: form[:-1]
        for key, form in forms.items()
        if form.endswith("s")
        and form.lower() in in_capitals
        and concept_key(form, "en") != concept_key(form.upper(), "en")
    }
    return {**forms, **singulars}
