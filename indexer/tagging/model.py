"""A model folder: model.json, safetensors files and the SentencePiece model. Never a pickle."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from indexer.arrays import Array, find
from indexer.errors import FormatError, InputError
from indexer.tagging.scoring.lexicon import Lexicon
from indexer.tagging.scoring.mlp import Mlp

if TYPE_CHECKING:
    from indexer.neural.networks import Networks
    from indexer.tagging.candidates.training_neighbours import Precedents

FORMAT = 1
NEUTRAL = "neutral"
SHIPPED = Path(__file__).parent.parent / "models"
DESCRIPTION, SCORER, PHRASES = "model.json", "scorer.safetensors", "phrases.safetensors"
NETWORKS, PIECES = "networks.safetensors", "pieces.model"
FILES = (DESCRIPTION, SCORER, PHRASES, NETWORKS, PIECES)


class KnownPhrases:
    """The keywords that may be given to a document that never spells them, with their labels."""

    def __init__(self, stored: Mapping[str, Array]) -> None:
        self.keys = stored["keys"]
        self.labels = stored["labels"].tobytes().decode().split("\n")

    @staticmethod
    def to_arrays(labels: Mapping[int, str]) -> dict[str, Array]:
        keys = sorted(labels)
        text = "\n".join(labels[key] for key in keys).encode(errors="replace")
        return {"keys": np.array(keys, np.int64), "labels": np.frombuffer(text, np.uint8)}

    def labels_of(self, keys: Array) -> list[str]:
        return [self.labels[at] for at in find(self.keys, keys).tolist()]


class Model:
    """Each part is read when it is first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.description: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
            version = self.description["format"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{folder} is not a model: give a folder from kpindex train"
            ) from error
        if version != FORMAT:
            raise FormatError(f"{folder} has model format {version}; upgrade keyphrase-indexer")
        self.id: str = self.description["id"]
        self.language: str = self.description["language"]
        self.noun_phrase_lean: float = self.description.get("noun_phrase_lean", 0)
        self.has_generator = "generator" in self.description

    def read(self, name: str) -> dict[str, Array]:
        try:
            return load_file(self.folder / name)
        except (OSError, SafetensorError) as error:
            raise InputError(f"{self.folder / name} is missing or damaged: {error}") from error

    @cached_property
    def _scorer_file(self) -> dict[str, Array]:
        return self.read(SCORER)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_arrays(self._scorer_file)

    @cached_property
    def scorer(self) -> Mlp:
        return Mlp.from_arrays(self._scorer_file, "scorer")

    @cached_property
    def label_blend(self) -> Mlp:
        """Only the neutral model has one, which serves every language."""
        return Mlp.from_arrays(self._scorer_file, "label_blend")

    @cached_property
    def phrases(self) -> KnownPhrases:
        return KnownPhrases(self.read(PHRASES))

    @cached_property
    def precedents(self) -> "Precedents":
        from indexer.tagging.candidates.training_neighbours import Precedents

        return Precedents.from_arrays(self.read(PHRASES), self.phrases.keys)

    @cached_property
    def networks(self) -> "Networks":
        from indexer.neural.networks import Networks

        pieces = (self.folder / PIECES).read_bytes()
        return Networks.from_arrays(self.read(NETWORKS), self.description, pieces)


def write_model(
    folder: Path, description: Mapping[str, Any], files: Mapping[str, dict[str, Array] | bytes]
) -> Model:
    """The id is a digest of the contents. model.json comes last, so a half-written folder fails."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        data = content if isinstance(content, bytes) else save(content)
        (folder / name).write_bytes(data)
        digest.update(data)
    full = {"format": FORMAT, "id": digest.hexdigest()[:20], **description}
    (folder / DESCRIPTION).write_text(json.dumps(full, indent=2) + "\n")
    return Model(folder)


@cache
def shipped_models() -> dict[str, Model]:
    return {path.parent.name: Model(path.parent) for path in SHIPPED.glob(f"*/{DESCRIPTION}")}


def choose_models(folders: Iterable[str | Path] = ()) -> dict[str, Model]:
    """A model for each language: the user's where given, else ours."""
    return shipped_models() | {model.language: model for model in map(Model, map(Path, folders))}
