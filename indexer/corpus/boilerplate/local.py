"""Learn boilerplate from documents that are all in memory."""

import zlib
from collections import defaultdict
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
    return {
        scope: learn(Sample(sorted(own, key=_checksum), len(own)))
        for scope, own in by_scope.items()
    }


def _checksum(document: Document) -> int:
    """An order as good as random, which does not depend on the input's."""
    text = "".join(passage.text for passage in document.passages)
    return zlib.crc32(text.encode(errors="replace"))
