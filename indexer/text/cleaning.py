"""Plain, normalised text that still maps back to the original's offsets."""

from indexer.text.markup import escapes
from indexer.text.markup.characters import normalise_characters
from indexer.text.markup.citations import find_citations
from indexer.text.markup.courtesies import find_japanese_courtesies
from indexer.text.markup.draft import BOUNDARY, CJK, Draft
from indexer.text.markup.file_names import find_file_names
from indexer.text.markup.front_matter import find_front_matter
from indexer.text.markup.html_tags import has_html_blocks, is_page, read_html
from indexer.text.markup.hyphens import join_broken_words
from indexer.text.markup.latex import read_latex
from indexer.text.markup.line_ends import read_line_ends
from indexer.text.markup.mail import read_mail
from indexer.text.markup.mail_source import find_headers, read_mail_source
from indexer.text.markup.markdown import is_markdown, read_markdown
from indexer.text.markup.mojibake import repair_mojibake
from indexer.text.markup.plain import is_plain
from indexer.text.markup.shortcodes import remove_shortcodes

__all__ = ["BOUNDARY", "CJK", "CleanText"]


class CleanText(Draft):
    """A text's main content, in NFKC, with BOUNDARY wherever a phrase must not cross."""

    __slots__ = ()

    def __init__(self, original: str) -> None:
        super().__init__(original)
        if not is_plain(original):
            self._clean()

    def _clean(self) -> None:
        if not self.text.isascii():
            repair_mojibake(self)
        _read_markup(self)
        if "\\" in self.text or "$" in self.text:
            read_latex(self)
        join_broken_words(self)
        asides = [*find_file_names(self.text), *find_citations(self.text)]
        if not self.text.isascii():
            asides += find_japanese_courtesies(self.text)
        self.drop(asides)
        if "\n" in self.text or "\r" in self.text or "\t" in self.text:
            read_line_ends(self)
        normalise_characters(self)


def _read_markup(draft: Draft) -> None:
    """Unwrap the formats from the outermost inwards."""
    if headers := find_headers(draft.text):
        read_mail_source(draft, headers)
    elif front_matter := find_front_matter(draft.text):
        draft.drop([(0, front_matter.end)])
    if "\x1b" in draft.text:
        escapes.remove_terminal_colours(draft)
    if "&" in draft.text or "\\" in draft.text:
        escapes.unescape_markup(draft)
    # Markdown would take away plain mail's quote marks; HTML mail has no lines until it is read.
    is_html = "<" in draft.text and has_html_blocks(draft.text)
    if not is_html:
        read_mail(draft, bool(headers))
    remove_shortcodes(draft)
    if is_markdown(draft.text) and not is_page(draft.text):
        read_markdown(draft)
    if "<" in draft.text:
        read_html(draft)
    if "&" in draft.text:
        escapes.decode_references(draft)
    if is_html:
        read_mail(draft, bool(headers))
