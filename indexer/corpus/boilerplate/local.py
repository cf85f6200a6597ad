"""Learn boilerplate from documents that are all in memory."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from indexer.arrays import Array
from indexer.corpus.boilerplate.learning import learn
from indexer.corpus.boilerplate.sample import Sample
from indexer.text.document import Document


def learn_by_scope(documents: Sequence[Document]) -> dict[str, Array]:
    """The keys of each tenant's boilerplate."""
    by_scope = defaultdict(list)
    for document in documents:
        by_scope[document.scope].append(document)
    return {scope: learn(sample_of(own)) for scope, own in by_scope.items()}


def sample_of(documents: Sequence[Document]) -> Sample:
    """Chosen by a hash of their text, so that the order of the input does not matter."""
    copies: Counter[int] = Counter()

    def place(document: Document) -> int:
        text = "".join(passage.text for passage in document.passages)
        checksum = zlib.crc32(text.encode(errors="replace"))
        copies[checksum] += 1  # or a text's copies would be in the sample all together
        return zlib.crc32(str(copies[checksum]).encode(), checksum)

    return Sample(sorted(documents, key=place), len(documents))
