"""Training documents dealt into corpora of many sizes, as the model will meet them in use."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle

from indexer.arrays import Array, find
from indexer.tagging.model import Model
from indexer.tagging.neighbours.local import LocalCorpus
from indexer.tagging.options import Options
from indexer.tagging.pipeline import Pipeline
from indexer.tagging.ranking import Ranking
from indexer.tagging.stages import Stages
from indexer.text.batch import TokenBatch
from indexer.text.document import Document, Passage
from indexer.training.gold import BATCH, Gold

# Corpus sizes, with how many corpora of each in a round.
_SIZES = ((1, 60), (6, 20), (40, 5), (400, 2), (2000, 1), (5000, 1))


def varied(documents: Sequence[Document]) -> list[Document]:
    """Cut or untitle a fifth of the documents, since users' need not have a title and a body."""

    def vary(number: int, passages: tuple[Passage, ...]) -> tuple[Passage, ...]:
        if len(passages) < 2 or not passages[0].is_title:
            return passages
        untitled = tuple(passage._replace(is_title=False) for passage in passages)
        short = passages[0], passages[1]._replace(text=passages[1].text[:150])
        forms = [untitled[1:], untitled[1:], untitled, untitled[:1], passages[:1], short]
        return forms[number % 30] if number % 30 < len(forms) else passages

    return [replace(d, passages=vary(number, d.passages)) for number, d in enumerate(documents)]


def staged_batches(
    documents: Sequence[Document],
    model: Model,
    options: Options,
    *,
    labelled: bool = False,
) -> Iterator[tuple[Stages, Gold]]:
    """Batches that are ready to be ranked, each with its right answers.

    Only documents of one scope share a corpus. The corpus shows their labels only if labelled.
    """
    pipeline = Pipeline(options, {options.language: model})
    analyses = pipeline.analyse(documents, [str(at) for at in range(len(documents))])
    for rows in _corpora(documents, smallest=40 if labelled else 1):
        own = [
            replace(analyses[row], labels=analyses[row].labels if labelled else {}) for row in rows
        ]
        corpus = LocalCorpus(own, options)
        for start in range(0, len(rows), BATCH):
            batch = [documents[row] for row in rows[start : start + BATCH]]
            tokens = TokenBatch(batch, options.language)
            stages = Stages(tokens, own[start : start + BATCH], corpus, model, options)
            if len(stages.candidates):
                yield stages, Gold.of(batch, options.language)


def is_gold(ranking: Ranking, gold: Gold) -> Array:
    return find(gold.identity, ranking.identity) >= 0


def _corpora(documents: Sequence[Document], smallest: int) -> Iterator[list[int]]:
    """The positions of each corpus's documents. A small source gets fewer small corpora."""
    sources = defaultdict(list)
    for row, document in enumerate(documents):
        sources[document.scope].append(row)
    for rows in sources.values():
        share = min(1, len(rows) / sum(size * count for size, count in _SIZES))
        sizes = [size for size, count in _SIZES[:4] for _ in range(round(count * share))]
        sizes += [2000, 5000] if share == 1 else [len(rows)]
        start = 0
        for size in cycle(size for size in sizes if size >= min(smallest, sizes[-1])):
            yield rows[start : start + size]
            start += size
            if start >= len(rows):
                break
