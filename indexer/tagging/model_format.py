"""The schema of model.json, and its version."""

from dataclasses import dataclass, field, replace

from indexer.errors import FormatError
from indexer.formats import Format, Json
from indexer.neural.config import GeneratorConfig
from indexer.tagging.model_upgrades import UPGRADES
from indexer.tagging.scoring.feature_names import SCORER_FEATURES
from indexer.tagging.scoring.label_blend import LABEL_BLEND_FEATURES
from indexer.tagging.scoring.reranker_features import SHORTLIST_FEATURES

RERANKER_FEATURES = SCORER_FEATURES + SHORTLIST_FEATURES


@dataclass(frozen=True)
class ModelDescription:
    """What model.json says of a model.

    Each part is fed exactly the features that it names here, in this order. So features can be
    added to the product without changing what an existing model does.
    """

    language: str
    documents: int  # that it was trained on, with those of its base
    scorer_features: tuple[str, ...]
    reranker_features: tuple[str, ...] = ()
    label_blend_features: tuple[str, ...] = ()
    generator: GeneratorConfig | None = None
    noun_phrase_lean: float = 0.0  # the strength of the correction towards whole noun phrases
    base: str | None = None  # the id of the model that it was fine-tuned from
    # From names in its files to today's, since a change of format does not rewrite the weights.
    renamed_tensors: dict[str, str] = field(default_factory=dict)


MODEL_FORMAT = Format("the model", 2, ModelDescription, UPGRADES)


def description_to_json(description: ModelDescription) -> Json:
    return {"format": MODEL_FORMAT.version, **MODEL_FORMAT.dump(description)}


def description_from_json(stored: Json, version: object, name: str) -> ModelDescription:
    """Upgrade and check a model's description. Errors call the model by name."""
    description = replace(MODEL_FORMAT, name=name).load(stored, version)
    for needed, available in [
        (description.scorer_features, SCORER_FEATURES),
        (description.reranker_features, RERANKER_FEATURES),
        (description.label_blend_features, LABEL_BLEND_FEATURES),
    ]:
        if unknown := [feature for feature in needed if feature not in available]:
            raise FormatError(
                f"{name} needs the feature {unknown[0]!r}, which this release lacks; "
                "upgrade keyphrase-indexer on this machine"
            )
    return description


def shipped_description(stored: Json) -> ModelDescription:
    """Tests check our own models, so that opening them need not wait for pydantic to import."""
    fields: Json = {name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()}
    generator = GeneratorConfig(**stored["generator"]) if stored["generator"] else None
    return replace(ModelDescription(**fields), generator=generator)
