"""How much text a parsed element has, and where it lies in the source."""

from collections.abc import Iterable

from turbohtml import Document, Element

from indexer.text.markup.draft import Range


def text_length(node: Document | Element) -> int:
    text = node.text
    return len(text) - text.count(" ")


def prose_length(node: Document | Element) -> int:
    return text_length(node) - sum(map(text_length, node.select("a[href]")))


def take_out(elements: Iterable[Element], source: str) -> list[Range]:
    """Empty the elements, so that their text counts no further, and say where they were."""
    extents = [(element, extent_of(element, source)) for element in elements]
    for element, _ in extents:
        element.set_text("")
    return [extent for _, extent in extents if extent]


def extent_of(element: Element, source: str) -> Range | None:
    """None for an element that the parser supplied."""
    if (location := element.source_location) is None:
        return None
    start = location.start_tag.start_offset
    if location.end_tag:
        return start, location.end_tag.end_offset
    if not element.children:
        return start, location.start_tag.end_offset
    return start, _implied_end(element, len(source))


def _implied_end(element: Element, source_end: int) -> int:
    """An element with no end tag stops at the next element, or where its parent does."""
    while isinstance(parent := element.parent, Element):
        for sibling in element.next_siblings:
            if isinstance(sibling, Element) and sibling.source_location:
                return sibling.source_location.start_tag.start_offset
        if parent.source_location and parent.source_location.end_tag:
            return parent.source_location.end_tag.start_offset
        element = parent
    return source_end
