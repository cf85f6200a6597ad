"""Which parts of an HTML document are not its main content."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

import turbohtml
from turbohtml import Document, Element, Node

from indexer.text.markup.draft import Range

_NEVER_TEXT = "script, style, svg, template, rt, rp, iframe, noembed, noframes, annotation"
_CONTROLS = """title, noscript, button, select, textarea, label, dialog, sup:has(> a), [hidden],
    [aria-hidden=true], [style*="display:none" i], [style*="display: none" i],
    blockquote[type=cite], a.headerlink, .sr-only, .visually-hidden, .screen-reader-text"""
_LANDMARKS = """nav, footer, aside, menu, [role=navigation], [role=banner], [role=contentinfo],
    [role=complementary], [role=search], [role=menu], [role=menubar], [role=dialog],
    [role=alertdialog], [role=doc-bibliography]"""
_PAGE_HEADER = """:is(header, #header, div.header, .site-header, #banner):not(article *, main *,
    section *, [role=main] *)"""
_LAYOUT = "h1, main, article, nav, footer, aside"
_MAIN = "main:not([hidden]), [role=main]"
_CONTAINERS = ("div", "section", "ul", "ol", "dl", "p", "table", "td", "form", "center", "header")
_NAMED = f":is({', '.join(_CONTAINERS)}, a, span):is([class], [id])"
_FURNITURE_WORD = re.compile(
    r"""(?:top|sub|main|site|page|side)?
        (?:nav|navbar|navigation|navbox|navheader|navfooter|menu|menubar|footer|sidebar)
    | sphinxsidebar | masthead | topbar | toolbar | breadcrumbs? | pagination | pager | toc | skip
    | cookies? | consent | gdpr | modal | popup | newsletter | subscribe | signup | share | sharing
    | social | related | recommended | ads? | advert | advertisement | promo | sponsored | comments
    | byline | copyright | references | reflist | catlinks | signature | gmail""",
    re.VERBOSE,
)
_STATE_WORDS = frozenset("has with without no is not tag category".split())
_NAME_PARTS = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_FEWEST_MENU_LINKS = 2
_LONGEST_LEGAL_LINE = 200
_FEWEST_REPEATED_LINKS = 4
_SENTENCE_END = re.compile(r"\w\w\.(?!\S)|。")
_LONGEST_MENU_CAPTIONS = 40
_SUBHEADINGS = ("h2", "h3", "h4", "h5", "h6")
_LINK_ANCESTORS = 5  # how far above its links a menu's container may be
_MENU_LINK_SHARE = 0.7
_WRAPPER_SHARE = 0.7


def parts_to_leave_out(source: str, is_page: bool) -> Iterator[list[Range]]:
    """Ranges of the source: first all that is not content, then less, in case nothing is left."""
    document = turbohtml.parse(source, source_locations=True)
    never_text = _take_out(document.select(_NEVER_TEXT), source)
    controls = _take_out(document.select(_CONTROLS), source)
    main = _main_element(document, is_page)
    root = document if main is None else main
    outside = []
    if main is not None and (extent := _extent(main, source)):
        outside = [(0, extent[0]), (extent[1], len(source))]
    has_layout = is_page or document.select_one(_LAYOUT) is not None
    landmarks = root.select(_LANDMARKS)
    if has_layout:  # a whole page's title stands in for a heading in its header
        landmarks += root.select(_PAGE_HEADER if is_page else f"{_PAGE_HEADER}:not(:has(h1))")
    named = [element for element in root.select(_NAMED) if _is_named_as_furniture(element)]
    marked = landmarks + _without_wrappers(root, named + root.select("pre"))
    furniture = _take_out([e for e in marked if not _holds_content(e)], source)
    menus = []
    if has_layout:
        links = root.select("a[href]:not(h1 *)")
        menus = _take_out([*_menus(links), *_repeated_links(links), *_legal_lines(root)], source)
    yield never_text + controls + outside + furniture + menus
    yield never_text + controls + furniture
    yield never_text


def _main_element(document: Document, is_page: bool) -> Element | None:
    """What the page calls its main part, or else the one article that has most of its prose."""
    mains = document.select(_MAIN)
    if len(mains) > 1:
        mains = document.select(f":is({_MAIN}):not(main *, [role=main] *)")
    if len(mains) == 1 and mains[0].text.strip():
        return mains[0]
    articles = document.select("article") if is_page else []
    if len(articles) == 1 and 2 * _prose_length(articles[0]) > _prose_length(document):
        return articles[0]
    return None


def _is_named_as_furniture(element: Element) -> bool:
    if _has_furniture_word(element.attr("class") or ""):
        return True
    if not _has_furniture_word(element.attr("id") or "") or element.tag in ("section", "a", "span"):
        return False
    # Documentation makes a section's id from its heading, which may well be "Cookies".
    return "sect" not in (element.attr("class") or "")


@lru_cache(maxsize=4096)
def _has_furniture_word(names: str) -> bool:
    for name in names.split():
        words = [word.lower() for word in _NAME_PARTS.findall(name)]
        if _STATE_WORDS.isdisjoint(words) and any(map(_FURNITURE_WORD.fullmatch, words)):
            return True
    return False


def _without_wrappers(root: Document | Element, suspects: list[Element]) -> list[Element]:
    """Whatever holds most of the prose is content, despite its name. Marked code never is."""
    most = _WRAPPER_SHARE * _prose_length(root) if suspects else 0
    return [
        element
        for element in suspects
        if (element.tag == "pre" and element.select_one("code") is not None)
        or _length(element) <= most
        or _prose_length(element) <= most
    ]


def _holds_content(element: Element) -> bool:
    """A landmark that was never closed takes in the rest of the page."""
    location = element.source_location
    is_closed = location is not None and location.end_tag is not None
    return not is_closed and element.select_one("main, article, h1") is not None


def _menus(links: list[Element]) -> Iterator[Element]:
    """Containers whose text is nearly all links, with the headings that only they follow."""
    count: Counter[Element] = Counter()
    linked: Counter[Element] = Counter()
    for link in links:
        ancestors = [a for a in islice(link.ancestors, _LINK_ANCESTORS) if isinstance(a, Element)]
        if any(ancestor.tag in (*_SUBHEADINGS, "code") for ancestor in ancestors[:2]):
            continue
        length = _length(link)
        for ancestor in ancestors:
            if ancestor.tag in _CONTAINERS:
                count[ancestor] += 1
                linked[ancestor] += length
    dense = [c for c in count if count[c] >= _FEWEST_MENU_LINKS and _is_dense(c, linked[c])]
    outer = {ancestor for inner in dense for ancestor in islice(inner.ancestors, _LINK_ANCESTORS)}
    for menu in dense:
        has_prose = _length(menu) - linked[menu] > _LONGEST_MENU_CAPTIONS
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
    caption = _length(first) if first is not None and first.tag in _SUBHEADINGS else 0
    return linked > _MENU_LINK_SHARE * (_length(container) - caption)


def _legal_lines(root: Document | Element) -> Iterator[Element]:
    """A short block with a copyright sign and links is a footer."""
    for block in root.select(":is(div, p, td):has(> a)"):
        is_notice = "©" in block.text and _length(block) < _LONGEST_LEGAL_LINE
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


def _length(node: Document | Element) -> int:
    text = node.text
    return len(text) - text.count(" ")


def _prose_length(node: Document | Element) -> int:
    return _length(node) - sum(map(_length, node.select("a[href]")))


def _take_out(elements: Iterable[Element], source: str) -> list[Range]:
    """Empty the elements, so that their text counts no further, and say where they were."""
    extents = [(element, _extent(element, source)) for element in elements]
    for element, _ in extents:
        element.set_text("")
    return [extent for _, extent in extents if extent]


def _extent(element: Element, source: str) -> Range | None:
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
