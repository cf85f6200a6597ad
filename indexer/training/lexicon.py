"""Count the lexicon, and collect the labels of phrases that may be given when absent."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from indexer.arrays import find
from indexer.tagging.scoring import lexicon as lex
from indexer.text.candidates import Candidates
from indexer.text.document import Document
from indexer.text.spelling import Speller
from indexer.text.word_classes import WordClasses
from indexer.training.gold import Gold, labelled_batches

_LEAST_ASSIGNED = 2
_LONGEST_LABEL = 60


class Spellings:
    """How keywords were written: in running text, which has natural capitals, and as labels."""

    def __init__(self) -> None:
        self._in_text: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._as_label: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, candidates: Candidates, gold: Gold) -> None:
        rows = find(candidates.identity, gold.identity)
        speller = Speller(candidates, WordClasses(candidates.tokens))
        for key, label in zip(gold.key.tolist(), gold.text, strict=True):
            self._as_label[key][label.strip(" .,;")] += 1
        keys = gold.key[rows >= 0].tolist()
        for key, label in zip(keys, speller.labels(rows[rows >= 0]), strict=True):
            self._in_text[key][label] += 1

    def labels(self) -> dict[int, str]:
        labels = {}
        for key, written in self._as_label.items():
            if written.total() < _LEAST_ASSIGNED:
                continue
            forms = Counter(label.lower() for label in written.elements())
            form = forms.most_common(1)[0][0]
            in_text = [
                label for label, _ in self._in_text[key].most_common() if label.lower() == form
            ]
            label = next(label for label, _ in written.most_common() if label.lower() == form)
            plain = " ".join(word.lower() if word.istitle() else word for word in label.split())
            if len(label) <= _LONGEST_LABEL:
                labels[key] = in_text[0] if in_text else plain
        return labels


def count_lexicon(
    documents: Sequence[Document], language: str, spellings: Spellings
) -> lex.Lexicon:
    parts = [lex.Lexicon.empty()]
    for candidates, gold in labelled_batches(documents, language):
        spellings.add(candidates, gold)
        is_chosen = find(gold.identity, candidates.identity) >= 0
        phrases = np.zeros((len(candidates) + len(gold.key), 3), np.int32)
        phrases[: len(candidates), lex.SEEN] = 1
        phrases[: len(candidates), lex.CHOSEN] = is_chosen
        phrases[len(candidates) :, lex.ASSIGNED] = 1

        words = np.zeros((len(candidates.tokens), 6), np.int32)
        first, size = (
            part[is_chosen[candidates.row]] for part in (candidates.first, candidates.size)
        )
        words[:, lex.TOKENS] = 1
        words[first, lex.BEGINS] = words[first + size - 1, lex.ENDS] = 1
        words[first - 1, lex.PRECEDES] = words[first + size, lex.FOLLOWS] = 1
        for step in range(size.max(initial=0)):
            words[first[size > step] + step, lex.INSIDE] = 1
        counted = lex.Lexicon(
            lex.Counts(lex.short_keys(np.append(candidates.key, gold.key)), phrases),
            lex.Counts(lex.short_keys(candidates.tokens.stem_key), words),
        )
        parts.append(lex.Lexicon.total([counted]))
    return lex.Lexicon.total(parts)
