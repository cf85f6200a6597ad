"""Every method, by the name that --method gives it."""

from typing import TYPE_CHECKING

from indexer.tagging.methods.fast import Fast
from indexer.tagging.methods.full import Full
from indexer.tagging.methods.neighbours import NeighbourWeighted
from indexer.tagging.methods.protocol import TaggingMethod
from indexer.tagging.methods.tfidf import TfIdf

if TYPE_CHECKING:
    from indexer.tagging.options import Method

METHODS: dict["Method", TaggingMethod] = {
    "tfidf": TfIdf(),
    "neighbours": NeighbourWeighted(),
    "fast": Fast(),
    "full": Full(),
}
