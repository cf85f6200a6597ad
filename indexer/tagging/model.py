"""A model folder: model.json, safetensors files and the SentencePiece model. Never a pickle."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from indexer.arrays import Array
from indexer.errors import FormatError, InputError
from indexer.tagging.candidates.known_phrases import KnownPhrases
from indexer.tagging.model_format import (
    ModelDescription,
    description_from_json,
    description_to_json,
    shipped_description,
)
from indexer.tagging.scoring.lexicon import Lexicon
from indexer.tagging.scoring.mlp import Mlp
from indexer.text.languages.codes import usual_code

if TYPE_CHECKING:
    from indexer.neural.networks import Networks
    from indexer.tagging.candidates.training_neighbours import TrainingDocuments

NEUTRAL = "neutral"  # in place of a language, for the model that serves those with none
SHIPPED = Path(__file__).parent.parent / "models"
DESCRIPTION = "model.json"
SCORER = "scorer.safetensors"  # the scorer, the lexicon and any label blend
PHRASES = "phrases.safetensors"  # the known phrases and the training documents' sketches
NETWORKS = "networks.safetensors"  # the generator and the rerankers
PIECES = "pieces.model"
FILES = (DESCRIPTION, SCORER, PHRASES, NETWORKS, PIECES)
_ID_LENGTH = 20


class Model:
    """A trained model for one language. Each part is read from its folder when first needed."""

    def __init__(self, folder: Path, pinned_id: str | None = None) -> None:
        """A copy that an enrolment has pinned keeps pinned_id, whichever release gave it that."""
        self.folder = folder
        self._pinned_id = pinned_id
        try:
            stored = json.loads((folder / DESCRIPTION).read_bytes())
            version = stored.pop("format")
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{folder} is not a model: give a folder from kpindex train"
            ) from error
        self.is_shipped = folder.parent == SHIPPED
        if self.is_shipped:
            self.description = shipped_description(stored)
        else:
            self.description = description_from_json(stored, version, f"the model {folder}")
        self.language = self.description.language
        self.has_generator = self.description.generator is not None

    @cached_property
    def id(self) -> str:
        """A digest of all the model's files. Tagging files never asks for it."""
        if self._pinned_id:
            return self._pinned_id
        digest = hashlib.sha256()
        for name in FILES:
            if (self.folder / name).exists():
                with (self.folder / name).open("rb") as file:
                    digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:_ID_LENGTH]

    def read(self, name: str) -> dict[str, Array]:
        """The tensors of one file, under today's names."""
        try:
            tensors = load_file(self.folder / name)
        except (OSError, SafetensorError) as error:
            raise self._unreadable(name, error) from error
        renamed = self.description.renamed_tensors
        return {renamed.get(stored, stored): tensor for stored, tensor in tensors.items()}

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.from_arrays(self._scorer_file)

    @cached_property
    def scorer(self) -> Mlp:
        return self._mlp("scorer", self.description.scorer_features)

    @cached_property
    def label_blend(self) -> Mlp:
        """Only the neutral model has one, which serves every language."""
        return self._mlp("label_blend", self.description.label_blend_features)

    @cached_property
    def phrases(self) -> KnownPhrases:
        return KnownPhrases.from_arrays(self.read(PHRASES))

    @cached_property
    def training_documents(self) -> "TrainingDocuments":
        from indexer.tagging.candidates.training_neighbours import TrainingDocuments  # uses SciPy

        return TrainingDocuments.from_arrays(self.read(PHRASES), self.phrases.keys)

    @cached_property
    def networks(self) -> "Networks":
        from indexer.neural.networks import Networks  # uses torch
        from indexer.neural.pieces import Pieces

        if not self.description.generator:
            raise InputError(f"the model {self.folder} has no generator")
        try:
            pieces = Pieces((self.folder / PIECES).read_bytes())
        except (OSError, RuntimeError) as error:
            raise self._unreadable(PIECES, error) from error
        return Networks(self.read(NETWORKS), self.description.generator, pieces)

    @cached_property
    def _scorer_file(self) -> dict[str, Array]:
        return self.read(SCORER)

    def _mlp(self, name: str, features: tuple[str, ...]) -> Mlp:
        mlp = Mlp.from_arrays(self._scorer_file, name, features)
        if not mlp.layers or mlp.layers[0].weight.shape[1] != len(features):
            raise FormatError(
                f"the model {self.folder} is damaged: its {name} does not fit its {DESCRIPTION}"
            )
        return mlp

    def _unreadable(self, name: str, error: Exception) -> InputError:
        return InputError(f"{self.folder / name} is missing or damaged: {error}")


def write_model(
    folder: Path, description: ModelDescription, files: Mapping[str, dict[str, Array] | bytes]
) -> Model:
    """model.json is written last, so that a half-written folder does not open."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content if isinstance(content, bytes) else save(content))
    (folder / DESCRIPTION).write_text(json.dumps(description_to_json(description), indent=2) + "\n")
    return Model(folder)


@cache
def shipped_models() -> dict[str, Model]:
    return {path.parent.name: Model(path.parent) for path in SHIPPED.glob(f"*/{DESCRIPTION}")}


def choose_models(folders: Iterable[str | Path] = ()) -> dict[str, Model]:
    """A model for each language: the user's where given, else ours."""
    own = [Model(Path(folder)) for folder in folders]
    return shipped_models() | {usual_code(model.language): model for model in own}
