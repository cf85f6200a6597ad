"""Keep each request and each reply to a few megabytes, whatever the documents' sizes."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
REQUEST_BYTES = 8 * 2**20
# The engine tells a document's size only by sending it. So this is also how many large documents
# can arrive together, once, when they follow small ones.
MOST_DOCUMENTS_A_READ = 12
_MEMORY = 0.9


def in_parts(
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int = REQUEST_BYTES
) -> Iterator[list[Item]]:
    """Consecutive items whose sizes add up to the limit at most; a larger one stands alone."""
    part: list[Item] = []
    room = limit
    for item in items:
        size = size_of(item)
        if part and size > room:
            yield part
            part, room = [], limit
        part.append(item)
        room -= size
    if part:
        yield part


class ReadSize:
    """How many documents to ask for next: one at first, then as many as recent sizes allow."""

    def __init__(self) -> None:
        self.documents = 1
        self._largest = 1.0

    def note(self, largest: int) -> None:
        """Take in the bytes of the largest document that a read gave."""
        self._largest = max(largest, self._largest * _MEMORY, 1)
        fitting = int(REQUEST_BYTES / self._largest)
        self.documents = max(1, min(fitting, 2 * self.documents, MOST_DOCUMENTS_A_READ))
