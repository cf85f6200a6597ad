"""A document's text, field by field."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from indexer.text.cleaning import CleanText
from indexer.text.titles import LONGEST_TITLE, title_range

MAX_CHARACTERS = 2_000_000
_DOCUMENTS_A_BATCH = 256
_CHARACTERS_A_BATCH = 300_000
_TITLE_NAMES = {"title", "headline", "heading", "subject", "name"}
_QUOTED = r"'([^']*)'|\"([^\"]*)\""
_QUOTED_LIST = re.compile(rf"\[(?:(?:{_QUOTED}),? *)*\]")


class Passage(NamedTuple):
    """One string of one field; item is its place among the field's values."""

    field: str
    item: int
    text: str
    is_title: bool


class Omission(NamedTuple):
    """A range of one passage's main content that is not read. passage is its place."""

    passage: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Document:
    """Text to tag. labels are keywords that people assigned; scope names its tenant."""

    id: str
    passages: tuple[Passage, ...]
    labels: tuple[str, ...] = ()
    scope: str = ""
    was_cut: bool = False
    boilerplate: tuple[Omission, ...] = ()
    _main_content: list[CleanText] = dataclasses.field(
        default_factory=list, init=False, repr=False, compare=False
    )

    @classmethod
    def from_text(cls, body: str, title: str = "", id: str = "") -> "Document":
        return cls.from_record(id, {"title": title, "body": body}, ("title", "body"))

    @classmethod
    def from_record(
        cls,
        id: str,
        record: Mapping[str, Any],
        fields: Sequence[str],
        labels_field: str | None = None,
        scope_field: str | None = None,
    ) -> "Document":
        """Read dotted fields of a JSON object, up to MAX_CHARACTERS in all."""
        title = next((f for f in fields if f.rpartition(".")[2].lower() in _TITLE_NAMES), None)
        passages = []
        room = MAX_CHARACTERS
        for field in sorted(fields, key=lambda field: field != title):
            for item, text in enumerate(values_at(record, field)):
                if not isinstance(text, str) or not text:
                    continue
                leads = field == (title or fields[0]) and len(fields) > 1 and item == 0
                if room > 0:
                    is_title = leads and len(text) <= LONGEST_TITLE
                    passages.append(Passage(field, item, text[:room], is_title))
                room -= len(text)
        if passages and not passages[0].is_title:
            passages[:0] = _own_title(passages[0])
        labels = _labels(list(values_at(record, labels_field))) if labels_field else ()
        scopes = sorted(map(scalar_text, values_at(record, scope_field))) if scope_field else []
        return cls(id, tuple(passages), labels, "\x1f".join(scopes), room < 0)

    @property
    def main_content(self) -> list[CleanText]:
        """Each passage without its markup. It is cleaned once, on first use."""
        if not self._main_content:
            self._main_content[:] = [CleanText(passage.text) for passage in self.passages]
        return self._main_content

    @property
    def cleaned(self) -> list[CleanText]:
        """What is tagged of each passage: its main content, less the boilerplate."""
        if not self.boilerplate:
            return self.main_content
        ranges = defaultdict(list)
        for passage, start, end in self.boilerplate:
            ranges[passage].append((start, end))
        return [clean.without(ranges[at]) for at, clean in enumerate(self.main_content)]

    def without(self, boilerplate: tuple[Omission, ...]) -> "Document":
        if boilerplate == self.boilerplate:
            return self
        shortened = dataclasses.replace(self, boilerplate=boilerplate)
        shortened._main_content[:] = self._main_content
        return shortened


def batches(
    documents: Sequence[Document], groups: Sequence[str]
) -> Iterator[tuple[str, list[int]]]:
    """Positions of documents of one group, such as a language, in batches of bounded size."""
    open_rows: defaultdict[str, list[int]] = defaultdict(list)
    sizes: defaultdict[str, int] = defaultdict(int)
    for row, (document, group) in enumerate(zip(documents, groups, strict=True)):
        open_rows[group].append(row)
        sizes[group] += sum(len(passage.text) for passage in document.passages)
        if len(open_rows[group]) == _DOCUMENTS_A_BATCH or sizes[group] > _CHARACTERS_A_BATCH:
            yield group, open_rows.pop(group)
            sizes[group] = 0
    yield from open_rows.items()


def values_at(record: Any, path: str) -> Iterator[Any]:
    """Every non-null leaf at a dotted path, through arrays and keys that hold dots."""
    if type(record) is dict and "." not in path and type(record.get(path)) is str:
        yield record[path]  # the usual case, at a fraction of the cost
        return
    pending = [(record, path)]
    while pending:
        value, rest = pending.pop()
        if isinstance(value, list | tuple):
            pending.extend((item, rest) for item in reversed(value))
        elif not isinstance(value, Mapping):
            if not rest and value is not None:
                yield value
        elif rest:
            cuts = [at for at, character in enumerate(rest + ".") if character == "."]
            pending.extend((value[rest[:at]], rest[at + 1 :]) for at in cuts if rest[:at] in value)


def scalar_text(value: Any) -> str:
    """A value as a keyword field holds it."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def _own_title(body: Passage) -> list[Passage]:
    """The title that a page gives itself, after spaces that keep its offsets the value's own."""
    if found := title_range(body.text):
        start, end = found
        return [body._replace(text=" " * start + body.text[start:end], is_title=True)]
    return []


def _labels(values: list[Any]) -> tuple[str, ...]:
    labels = [value for value in values if isinstance(value, str)]
    if len(labels) == 1 and _QUOTED_LIST.fullmatch(labels[0].strip()):  # as pandas saves a list
        labels = [single or double for single, double in re.findall(_QUOTED, labels[0])]
    elif len(labels) == 1:
        separator = next((mark for mark in ";；|\n、，," if mark in labels[0]), ";")
        labels = labels[0].split(separator)
    return tuple(dict.fromkeys(filter(None, (" ".join(label.split()) for label in labels))))
