"""Versioned formats: a declared schema, and the steps that bring older records up to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from indexer.errors import FormatError

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Json = dict[str, Any]
Value = TypeVar("Value")
Upgrade = Callable[[Json], Json]
_REMEDY = "upgrade keyphrase-indexer on this machine"


@dataclass(frozen=True)
class Format(Generic[Value]):
    """One kind of stored record. Its schema is a dataclass.

    upgrades[n] turns a record of version n into one of version n + 1. A version with no entry
    left this kind of record as it was.
    """

    name: str
    version: int
    schema: type[Value]
    upgrades: Mapping[int, Upgrade] = field(default_factory=dict)

    def load(self, stored: Any, version: object) -> Value:
        """The value of a record that was written under the given version."""
        from pydantic import ValidationError

        try:
            return self._adapter.validate_python(self.upgraded(stored, version), extra="forbid")
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the whole"
            raise FormatError(
                f"{self.name} is damaged or from a newer release ({place}: {first['msg']}); "
                f"if it is newer, {_REMEDY}"
            ) from error

    def upgraded(self, stored: Any, version: object) -> Json:
        """The record in today's layout, not yet checked against the schema."""
        try:
            for old in range(check_version(self.name, version, self.version), self.version):
                if old in self.upgrades:
                    stored = self.upgrades[old](stored)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise FormatError(f"{self.name} is damaged: it is not in format {version}") from error
        return stored

    def dump(self, value: Value) -> Json:
        """Plain values that JSON can hold. The caller stores the version beside them."""
        return self._adapter.dump_python(value)

    @cached_property
    def _adapter(self) -> "TypeAdapter[Value]":
        from pydantic import TypeAdapter  # slow to import, so only once a record is read

        return TypeAdapter(self.schema)


def check_version(name: str, found: object, newest: int) -> int:
    """The version that was found, if this release can read it."""
    if not isinstance(found, int) or found < 1:
        raise FormatError(f"{name} is damaged: its format is {found!r}")
    if found > newest:
        raise FormatError(f"{name} has format {found}, and we read up to {newest}; {_REMEDY}")
    return found
