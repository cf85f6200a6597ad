"""An enrolment's boilerplate as it is stored: one blob for all its tenants."""

import json
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from indexer import exact_json
from indexer.arrays import Array
from indexer.corpus.boilerplate.wordings import Wording
from indexer.engine.store.blobs import Blobs
from indexer.engine.store.upgrades import BLOB_VERSION
from indexer.formats import Format


@dataclass(frozen=True)
class ScopeBoilerplate:
    """One tenant's sorted keys, and the wordings that they stand for."""

    keys: list[int] = field(default_factory=list)
    wordings: list[Wording] = field(default_factory=list)


@dataclass(frozen=True)
class Boilerplate:
    """Holds only the tenants that have any. revision rises whenever a tenant's keys change."""

    scopes: dict[str, ScopeBoilerplate] = field(default_factory=dict)
    revision: int = 0

    def scope(self, name: str) -> ScopeBoilerplate:
        return self.scopes.get(name) or ScopeBoilerplate()

    @cached_property
    def keys(self) -> dict[str, Array]:
        return {name: np.array(part.keys, np.int64) for name, part in self.scopes.items()}

    def changed_scopes(self, other: "Boilerplate") -> list[str]:
        names = sorted(self.scopes.keys() | other.scopes.keys())
        return [name for name in names if self.scope(name).keys != other.scope(name).keys]


_FORMAT = Format("the stored boilerplate", BLOB_VERSION, Boilerplate)


def store_boilerplate(blobs: Blobs, name: str, boilerplate: Boilerplate, owner: str) -> None:
    blobs.put(name, exact_json.dumps(_FORMAT.dump(boilerplate)), owner)


@lru_cache(8)  # a blob never changes
def load_boilerplate(blobs: Blobs, name: str | None) -> Boilerplate:
    if not name:
        return Boilerplate()
    blob = blobs.get(name)
    return _FORMAT.load(json.loads(blob.data), blob.version)
