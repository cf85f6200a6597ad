"""Navigation that nothing marks as such, told by its links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Document, Element, Node

from indexer.text.markup.elements import text_length

CONTAINERS = ("div", "section", "ul", "ol", "dl", "p", "table", "td", "form", "center", "header")
_FEWEST_MENU_LINKS = 2
_LONGEST_LEGAL_LINE = 200
_FEWEST_REPEATED_LINKS = 4
_SENTENCE_END = re.compile(r"\w\w\.(?!\S)|。")
_LONGEST_MENU_CAPTIONS = 40
_SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_LINK_ANCESTORS = 5  # how far above its links a menu's container may be
_MENU_LINK_SHARE = 0.7


def find_navigation(root: Document | Element) -> list[Element]:
    links = root.select("a[href]:not(h1 *)")
    return [*_menus(links), *_repeated_links(links), *_legal_lines(root)]


def _menus(links: list[Element]) -> Iterator[Element]:
    """Containers whose text is nearly all links, with the headings that only they follow."""
    count: Counter[Element] = Counter()
    linked: Counter[Element] = Counter()
    for link in links:
        ancestors = [a for a in islice(link.ancestors, _LINK_ANCESTORS) if isinstance(a, Element)]
        if any(ancestor.tag in (*_SUBHEADINGS, "code") for ancestor in ancestors[:2]):
            continue
        length = text_length(link)
        for ancestor in ancestors:
            if ancestor.tag in CONTAINERS:
                count[ancestor] += 1
                linked[ancestor] += length
    dense = [c for c in count if count[c] >= _FEWEST_MENU_LINKS and _is_dense(c, linked[c])]
    outer = {ancestor for inner in dense for ancestor in islice(inner.ancestors, _LINK_ANCESTORS)}
    for menu in dense:
        has_prose = text_length(menu) - linked[menu] > _LONGEST_MENU_CAPTIONS
        if menu in outer and (has_prose or _SENTENCE_END.search(menu.text)):
            continue  # a long menu and a short article share this container
        yield menu
        above, below = _first_element(menu.previous_siblings), _first_element(menu.next_siblings)
        ends_section = below is None or below.tag in _SUBHEADINGS
        if ends_section and above is not None and above.tag in _SUBHEADINGS:
            yield above


def _is_dense(container: Element, linked: int) -> bool:
    """A caption does not count against a menu."""
    first = _first_element(container.children)
    caption = text_length(first) if first is not None and first.tag in _SUBHEADINGS else 0
    return linked > _MENU_LINK_SHARE * (text_length(container) - caption)


def _legal_lines(root: Document | Element) -> Iterator[Element]:
    """A short block with a copyright sign and links is a footer."""
    for block in root.select(":is(div, p, td):has(> a)"):
        is_notice = "©" in block.text and text_length(block) < _LONGEST_LEGAL_LINE
        if is_notice and block.select_one("p, div, h1") is None:
            yield block


def _first_element(nodes: Iterable[Node]) -> Element | None:
    return next((node for node in nodes if isinstance(node, Element)), None)


def _repeated_links(links: list[Element]) -> list[Element]:
    """One wording for many targets, such as "Read more" or "Source", is a control."""
    targets = defaultdict(set)
    for link in links:
        targets[link.text].add(link.attr("href"))
    return [link for link in links if len(targets[link.text]) >= _FEWEST_REPEATED_LINKS]
