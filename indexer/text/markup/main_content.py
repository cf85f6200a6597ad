"""Which parts of an HTML document are not its main content."""

import re
from collections.abc import Iterator
from functools import lru_cache

import turbohtml
from turbohtml import Document, Element

from indexer.text.markup.draft import Range
from indexer.text.markup.elements import extent_of, prose_length, take_out, text_length
from indexer.text.markup.menus import CONTAINERS, find_navigation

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
_NAMED = f":is({', '.join(CONTAINERS)}, a, span):is([class], [id])"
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
_WRAPPER_SHARE = 0.7


def parts_to_leave_out(source: str, is_page: bool) -> Iterator[list[Range]]:
    """Ranges of the source: first all that is not content, then less, in case nothing is left."""
    document = turbohtml.parse(source, source_locations=True)
    never_text = take_out(document.select(_NEVER_TEXT), source)
    controls = take_out(document.select(_CONTROLS), source)
    main = _main_element(document, is_page)
    root = document if main is None else main
    outside = []
    if main is not None and (extent := extent_of(main, source)):
        outside = [(0, extent[0]), (extent[1], len(source))]
    has_layout = is_page or document.select_one(_LAYOUT) is not None
    landmarks = root.select(_LANDMARKS)
    if has_layout:  # a whole page's title stands in for a heading in its header
        landmarks += root.select(_PAGE_HEADER if is_page else f"{_PAGE_HEADER}:not(:has(h1))")
    named = [element for element in root.select(_NAMED) if _is_named_as_furniture(element)]
    marked = landmarks + _without_wrappers(root, named + root.select("pre:not(pre *)"))
    furniture = take_out([e for e in marked if not _holds_content(e)], source)
    menus = take_out(find_navigation(root), source) if has_layout else []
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
    if len(articles) == 1 and 2 * prose_length(articles[0]) > prose_length(document):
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
    most = _WRAPPER_SHARE * prose_length(root) if suspects else 0
    return [
        element
        for element in suspects
        if (element.tag == "pre" and element.select_one("code") is not None)
        or text_length(element) <= most
        or prose_length(element) <= most
    ]


def _holds_content(element: Element) -> bool:
    """A landmark that was never closed takes in the rest of the page."""
    location = element.source_location
    is_closed = location is not None and location.end_tag is not None
    return not is_closed and element.select_one("main, article, h1") is not None
