"""Paths and the names of files."""

import re
from collections import defaultdict
from collections.abc import Iterator

from indexer.text.markup.draft import Range
from indexer.text.markup.patterns import pattern

_ATTACHMENTS = frozenset(
    """png jpg jpeg gif svg webp bmp tif tiff ico heic mp3 mp4 mov avi wav pdf doc docx xls xlsx ppt
    pptx odt rtf csv zip gz tgz rar dmg md mdx rst htm html aspx eml""".split()
)
# Such a name may be the subject, as package.json often is. Node.js always is.
_SOURCES = frozenset("yaml yml toml ini conf cfg json xml txt log sh py go java rb css exe".split())
_FEWEST_MENTIONS_OF_A_SUBJECT = 3
_LONGEST_HEADING = 150
_SUFFIX = pattern(r"\.([a-z][a-z34]{1,3}+|[A-Z]{2,4}+)(?![A-Za-z\d_(]|\.[A-Za-z\d])")
# Matched backwards, from the suffix.
_STEM = pattern(r"(?:\)\d{1,2}\( ?)?[A-Za-z0-9À-ɏ_.+%~/\\-]+")
_LONGEST_STEM = 200
_ADDRESS = pattern(r"(?:://|www\.|@)\S*+\Z")
_MAILED_PICTURE = pattern(r"\[(?:cid|image):[^\[\]]*+\]")
_PATH = pattern(r"/(?<![^\s(`\"'.~]/)[\w.-]++(?:/[\w.<>*-]++)++/?", re.ASCII)
_WINDOWS_PATH = pattern(r":\\(?<=\b[A-Z]:\\)[\w.\\-]++", re.ASCII)


def find_file_names(text: str) -> Iterator[Range]:
    sources = defaultdict(list)
    for suffix in _SUFFIX.finditer(text):
        kind = suffix[1].lower()
        if kind in _ATTACHMENTS and (name := _name(text, suffix)):
            yield name
        elif kind in _SOURCES and len(text) > _LONGEST_HEADING and (name := _name(text, suffix)):
            sources[text[name[0] : name[1]]].append(name)
    for mentions in sources.values():
        if len(mentions) < _FEWEST_MENTIONS_OF_A_SUBJECT:
            yield from mentions
    if "[" in text:
        yield from (picture.span() for picture in _MAILED_PICTURE.finditer(text))
    if "/" in text:
        yield from (path.span() for path in _PATH.finditer(text))
    if "\\" in text:
        yield from ((path.start() - 1, path.end()) for path in _WINDOWS_PATH.finditer(text))


def _name(text: str, suffix: re.Match[str]) -> Range | None:
    """None within an address, which the tokenizer skips whole."""
    dot = suffix.start()
    before = text[max(0, dot - _LONGEST_STEM) : dot]
    stem = None if _ADDRESS.search(before.rpartition(" ")[2]) else _STEM.match(before[::-1])
    return (dot - stem.end(), suffix.end()) if stem else None
