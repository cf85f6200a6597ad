"""Paths, and the names of pictures, documents and other attachments."""

import re
from collections.abc import Iterator

from indexer.text.markup.draft import Range
from indexer.text.markup.patterns import pattern

# Not source code's suffixes: Node.js and package.json are subjects.
_SUFFIXES = """png jpg jpeg gif svg webp bmp tif tiff ico heic mp3 mp4 mov avi wav pdf doc docx xls
    xlsx ppt pptx odt rtf csv zip gz tgz rar dmg md mdx rst htm html aspx eml""".split()
_SUFFIX = pattern(rf"\.(?:{'|'.join(_SUFFIXES)}|{'|'.join(_SUFFIXES).upper()})(?![\w(]|\.\w)")
# Matched backwards, from the suffix.
_STEM = pattern(r"(?:\)\d{1,2}\( ?)?[A-Za-z0-9À-ɏ_.+%~/\\-]+")
_ADDRESS = pattern(r"(?:://|www\.)\S*+\Z")
_LONGEST_STEM = 200
_PATH = pattern(r"/(?<![^\s(`\"'.~]/)[\w.-]++(?:/[\w.<>*-]++)++/?", re.ASCII)
_WINDOWS_PATH = pattern(r":\\(?<=\b[A-Z]:\\)[\w.\\-]++", re.ASCII)


def find_file_names(text: str) -> Iterator[Range]:
    for suffix in _SUFFIX.finditer(text):
        dot = suffix.start()
        before = text[max(0, dot - _LONGEST_STEM) : dot]
        is_address = _ADDRESS.search(before.rpartition(" ")[2])  # the tokenizer skips those whole
        if not is_address and (stem := _STEM.match(before[::-1])):
            yield dot - stem.end(), suffix.end()
    if "/" in text:
        yield from (path.span() for path in _PATH.finditer(text))
    if "\\" in text:
        yield from ((path.start() - 1, path.end()) for path in _WINDOWS_PATH.finditer(text))
