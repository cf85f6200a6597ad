"""The details that we write in a document beside its keyphrases and facets."""

from dataclasses import dataclass, fields
from typing import Any

from indexer.engine.client.dialect import Json
from indexer.engine.store import upgrades
from indexer.engine.store.addresses import Address
from indexer.engine.store.digests import digest
from indexer.engine.store.enrolment import FieldNames
from indexer.formats import Format
from indexer.text.document import values_at

_DIGEST_LENGTH = 8
# Holds all the details where an index has made their usual keys searchable.
_UNINDEXED = "unindexed"


@dataclass(frozen=True)
class Details:
    """What the tags were made from. No value is a time, so the same tags are never written twice.

    digest covers the keyphrases and the facets as we left them, and so reveals an edit. edited
    names those of the two fields that hold a person's value. Only a copy has the last two: the
    address and the revision of its original.
    """

    fingerprint: str
    language: str
    absent: list[str]
    cut: bool
    digest: str | None
    edited: tuple[str, ...] = ()
    copy_of: Address | None = None
    revision: str | None = None

    def is_as_left(self, field: str, value: Any) -> bool:
        """Whether this is the value that the field had when we wrote these details."""
        if self.digest is None:
            return True
        return value_digest(field, value) in (
            self.digest[:_DIGEST_LENGTH],
            self.digest[_DIGEST_LENGTH:],
        )


_FORMAT = Format("its tags' details", upgrades.TAGS_VERSION, Details, upgrades.TAGS)


def value_digest(field: str, value: Any) -> str:
    """Two of these, joined, are valid base 64, as the mapping of Details.digest needs."""
    return digest(field, value, length=_DIGEST_LENGTH)


def phrases_in(value: Any) -> list[str]:
    """The phrases in a field, whatever a person has made of it."""
    return [phrase for phrase in values_at(value, "") if isinstance(phrase, str)]


def read_details(value: Any) -> Details | None:
    """None if the value is not ours. Raises FormatError if it is from a newer release."""
    if not isinstance(value, dict):
        return None
    stored = value if value.get("fingerprint") else value.get(_UNINDEXED)
    if not isinstance(stored, dict) or "fingerprint" not in stored:
        return None
    known = {name: part for name, part in stored.items() if name not in ("format", _UNINDEXED)}
    return _FORMAT.load(known, stored.get("format"))


def details_value(details: Details, is_hidden: bool = False) -> Json:
    """Every key is always there, since an update merges objects."""
    value = {"format": _FORMAT.version, **_FORMAT.dump(details), "edited": list(details.edited)}
    if details.copy_of:
        value["copy_of"] = list(details.copy_of)
    else:
        del value["copy_of"], value["revision"]
    if not is_hidden:
        return value
    emptied = dict.fromkeys(["format", *(part.name for part in fields(Details))])
    return emptied | {"digest": "", _UNINDEXED: value}


def has_tags(names: FieldNames) -> Json:
    """A query for the documents that we have tagged. Format 1 had only the second field."""
    marks = [{"exists": {"field": f"{names.details}.{mark}"}} for mark in ("digest", "language")]
    return {"bool": {"should": marks}}
