"""Count the lexicon, and collect the spellings of phrases that may be given when absent."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from indexer.arrays import find
from indexer.tagging.scoring.lexicon import Counts, Lexicon, PhraseCount, WordCount, short_keys
from indexer.text.candidates import Candidates
from indexer.text.document import Document
from indexer.text.spelling import Speller
from indexer.text.word_classes import WordClasses
from indexer.training.gold import Gold, labelled_batches

_LEAST_ASSIGNED = 2
_LONGEST_LABEL = 60


class Spellings:
    """Counts how each label was spelled: by those who assigned it, and in the running text."""

    def __init__(self) -> None:
        self._in_text: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._as_label: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, candidates: Candidates, gold: Gold) -> None:
        rows = find(candidates.identity, gold.identity)
        speller = Speller(candidates, WordClasses(candidates.tokens))
        for key, label in zip(gold.key.tolist(), gold.text, strict=True):
            self._as_label[key][label.strip(" .,;")] += 1
        keys = gold.key[rows >= 0].tolist()
        for key, spelling in zip(keys, speller.spellings(rows[rows >= 0]), strict=True):
            self._in_text[key][spelling] += 1

    def best(self) -> dict[int, str]:
        """Each shared label's commonest spelling, with the capitals that running text gives it."""
        best = {}
        for key, as_label in self._as_label.items():
            if as_label.total() < _LEAST_ASSIGNED:
                continue
            lowered = Counter(label.lower() for label in as_label.elements()).most_common(1)[0][0]
            label = _commonest_casing(as_label, lowered)
            if len(label) <= _LONGEST_LABEL:
                plain = " ".join(word.lower() if word.istitle() else word for word in label.split())
                best[key] = _commonest_casing(self._in_text[key], lowered) or plain
        return best


def _commonest_casing(spellings: Counter[str], lowered: str) -> str:
    return next((text for text, _ in spellings.most_common() if text.lower() == lowered), "")


def count_lexicon(documents: Sequence[Document], language: str, spellings: Spellings) -> Lexicon:
    parts = [Lexicon.empty()]
    for candidates, gold in labelled_batches(documents, language):
        spellings.add(candidates, gold)
        is_chosen = find(gold.identity, candidates.identity) >= 0
        phrases = np.zeros((len(candidates) + len(gold.key), len(PhraseCount)), np.int32)
        phrases[: len(candidates), PhraseCount.SEEN] = 1
        phrases[: len(candidates), PhraseCount.CHOSEN] = is_chosen
        phrases[len(candidates) :, PhraseCount.ASSIGNED] = 1

        words = np.zeros((len(candidates.tokens), len(WordCount)), np.int32)
        first = candidates.first[is_chosen[candidates.row]]
        size = candidates.size[is_chosen[candidates.row]]
        words[:, WordCount.TOKENS] = 1
        words[first, WordCount.BEGINS] = 1
        words[first + size - 1, WordCount.ENDS] = 1
        words[first - 1, WordCount.PRECEDES] = 1
        words[first + size, WordCount.FOLLOWS] = 1
        for step in range(size.max(initial=0)):
            words[first[size > step] + step, WordCount.INSIDE] = 1
        counted = Lexicon(
            Counts(short_keys(np.append(candidates.key, gold.key)), phrases),
            Counts(short_keys(candidates.tokens.stem_key), words),
        )
        parts.append(Lexicon.total([counted]))
    return Lexicon.total(parts)
