"""Models are kept in the engine too, so that every worker runs the one that an enrolment pins."""

import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import platformdirs
from safetensors.numpy import load, save

from indexer.engine.store.blobs import Blobs
from indexer.engine.store.enrolment import Enrolment
from indexer.tagging.model import FILES, Model, shipped_models

_OWNER = "models"


def models_to_pin(enrolment: Enrolment, own: Sequence[Model]) -> dict[str, Model]:
    """The user's models, and this release's for every language that has none of theirs."""
    shipped = shipped_models()
    ours = {code: shipped[code] for code in shipped if code not in enrolment.own_models}
    return ours | {model.language: model for model in own}


def with_models(enrolment: Enrolment, own: Sequence[Model]) -> Enrolment:
    """Pin models_to_pin, and the beam width that suits --top. store_models must go with it."""
    ids = {language: model.id for language, model in models_to_pin(enrolment, own).items()}
    is_wide = replace(enrolment.options, wide_beam=None).uses_wide_beam
    return replace(
        enrolment,
        models=enrolment.models | ids,
        own_models=tuple(sorted({*enrolment.own_models, *(model.language for model in own)})),
        options=replace(enrolment.options, wide_beam=is_wide),
    )


def store_models(blobs: Blobs, models: Mapping[str, Model]) -> None:
    for model in models.values():
        if not blobs.has(_blob_name(model.id)):
            paths = [path for name in FILES if (path := model.folder / name).exists()]
            packed = save({path.name: np.fromfile(path, np.uint8) for path in paths})
            blobs.put(_blob_name(model.id), packed, _OWNER)


def delete_unpinned_models(blobs: Blobs, enrolments: Iterable[Enrolment]) -> None:
    pinned = [id for enrolment in enrolments for id in enrolment.models.values()]
    blobs.delete(_OWNER, kept=[_blob_name(id) for id in pinned])


def pinned_model(blobs: Blobs, model_id: str) -> Model:
    for model in shipped_models().values():
        if model.id == model_id:
            return model
    folder = platformdirs.user_cache_path("kpindex") / "models" / Path(model_id).name
    if not folder.exists():
        _fetch(blobs, model_id, folder)
    return _opened(folder, model_id)


def _blob_name(model_id: str) -> str:
    return f"model-{model_id}"


@lru_cache(8)
def _opened(folder: Path, model_id: str) -> Model:
    return Model(folder, pinned_id=model_id)


def _fetch(blobs: Blobs, model_id: str, folder: Path) -> None:
    """The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        fetched = Path(scratch, "model")
        fetched.mkdir()
        for name, content in load(blobs.get(_blob_name(model_id)).data).items():
            if name in FILES:
                content.tofile(fetched / name)
        try:
            fetched.rename(folder)
        except OSError:
            if not folder.exists():  # else another process was quicker
                raise
