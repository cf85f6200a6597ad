"""Markdown's prose, without its marks, code blocks, images and link targets."""

import re
from collections.abc import Iterator
from typing import Any

from indexer.text.markup.draft import BREAK, Draft, Edit, edited, has_letter
from indexer.text.markup.patterns import pattern

_STRONG = pattern(r"\*\*(?<![A-Za-z\d)]\*\*)[^\s*]")  # not a power, as in x**2
_LINE_SIGN = pattern(r"\n[ ]{0,3}(?:#{1,6} |>|~~~|\[[^\]\n]{1,99}\]: |\|? ?:?-{3,}:? ?\||={3})")
_HTML_BLOCK = pattern(r"(\n[ ]{0,3})<(?!!|pre)")
_CODE_MARK = pattern(r"[{}=;$_\\]|\w\(|--\w")
_CHARACTERS_FOR_EACH_CODE_MARK = 60
_INLINE = frozenset(("Emphasis", "Strong", "Strikethrough", "Link"))


def is_markdown(text: str) -> bool:
    if "`" in text and ("<" in text or "```" in text):
        return True
    if ("]" in text and "](" in text) or ("*" in text and _STRONG.search(text)):
        return True
    return ("\n" in text or "\r" in text) and bool(
        _LINE_SIGN.search("\n" + text.replace("\r", "\n"))
    )


def read_markdown(draft: Draft) -> None:
    """Embedded HTML stays, for the HTML reader."""
    edits = list(_edits(draft.text, keeps_all=False))
    if not has_letter(edited(draft.text, edits)):
        edits = list(_edits(draft.text, keeps_all=True))
    draft.apply(edits)


def _events(text: str) -> Iterator[tuple[Any, Any]]:
    import pyromark

    options = pyromark.Options
    extensions = options.ENABLE_TABLES | options.ENABLE_STRIKETHROUGH | options.ENABLE_GFM
    extensions |= options.ENABLE_OLD_FOOTNOTES | options.ENABLE_TASKLISTS
    # The parser counts bytes, so it is given one letter for each character outside ASCII.
    one_byte_each = text.encode("ascii", "replace").replace(b"?", b"x").decode()
    if "\r" in text:
        one_byte_each = re.sub("\r(?!\n)", "\n", one_byte_each)
    if "](" in text:  # site generators read Markdown inside HTML blocks; CommonMark does not
        one_byte_each = _HTML_BLOCK.sub(r"\1x", "\n" + one_byte_each)[1:]
    return pyromark.events_with_range(one_byte_each, options=extensions)


def _edits(text: str, keeps_all: bool) -> Iterator[Edit]:
    """Replace what lies between the pieces of text: by a break if a block begins or ends there."""
    position = skipped_to = code_end = 0
    link_end = -2  # two links side by side are two phrases
    gap = ""
    for event, extent in _events(text):
        start = extent["start"]
        if start < skipped_to:
            continue
        if type(event) is str:
            kind = detail = event
        else:
            [(kind, detail)] = event.items()
        end = extent["end"]
        if kind == "Start" or kind == "End":
            name = detail if type(detail) is str else next(iter(detail))
            if name not in _INLINE or (name == "Link" and 0 <= start - link_end <= 1):
                gap = BREAK
            if name == "Link" and kind == "End":
                link_end = end
            if kind == "Start" and name != "Paragraph" and _is_not_prose(detail, text, start, end):
                skipped_to, code_end = (skipped_to, end) if keeps_all else (end, 0)
        elif kind == "Code" and text.startswith("```", start) and not keeps_all:
            gap = BREAK
        elif kind in ("Text", "SoftBreak", "Code", "Html", "InlineHtml") and start >= position:
            if start > position or gap:
                yield position, start, gap if position else ""
            if kind == "Code" or start < code_end:
                yield from _escaped_brackets(text, start, end)
            position, gap = end, ""
        else:
            gap = BREAK
    if position < len(text):
        yield position, len(text), ""


def _is_not_prose(block: Any, text: str, start: int, end: int) -> bool:
    if type(block) is str:
        return False
    if block.get("CodeBlock") == "Indented":  # prose and HTML are often indented too
        code = text[start:end]
        is_markup = code.lstrip().startswith("<") or "</" in code or "](" in code
        marks = len(_CODE_MARK.findall(code))
        return not is_markup and marks * _CHARACTERS_FOR_EACH_CODE_MARK > len(code)
    return "CodeBlock" in block or "Image" in block


def _escaped_brackets(text: str, start: int, end: int) -> Iterator[Edit]:
    """Keep the HTML reader from taking code for tags."""
    while (start := text.find("<", start, end) + 1) > 0:
        yield start - 1, start, "&lt;"
