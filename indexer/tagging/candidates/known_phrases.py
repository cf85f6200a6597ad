"""The phrases that a model may give to a document that never spells them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Array, find


@dataclass(frozen=True)
class KnownPhrases:
    """The labels that training documents shared: their sorted keys, and a spelling for each."""

    keys: Array
    spellings: list[str]

    @classmethod
    def of(cls, spellings: Mapping[int, str]) -> "KnownPhrases":
        keys = sorted(spellings)
        return cls(np.array(keys, np.int64), [spellings[key] for key in keys])

    def spellings_of(self, keys: Array) -> list[str]:
        return [self.spellings[at] for at in find(self.keys, keys).tolist()]

    def to_arrays(self) -> dict[str, Array]:
        text = "\n".join(self.spellings).encode(errors="replace")
        return {"keys": self.keys, "spellings": np.frombuffer(text, np.uint8)}

    @classmethod
    def from_arrays(cls, stored: Mapping[str, Array]) -> "KnownPhrases":
        return cls(stored["keys"], stored["spellings"].tobytes().decode().split("\n"))
