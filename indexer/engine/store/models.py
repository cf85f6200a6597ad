"""Models are kept in the engine too, so that every worker runs the one an enrolment pins."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import platformdirs
from safetensors.numpy import load, save

from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.state import State
from indexer.tagging.model import FILES, Model, shipped_models

OWNER = "models"


def with_models(state: State, enrolment: Enrolment, own: Sequence[Model]) -> Enrolment:
    """Pin the user's models, and this release's for every language that has none of theirs."""
    ours = {code: m for code, m in shipped_models().items() if code not in enrolment.own_models}
    models = ours | {model.language: model for model in own}
    for model in models.values():
        if not state.has_blob(blob_name(model.id)):
            paths = [path for name in FILES if (path := model.folder / name).exists()]
            packed = save({path.name: np.fromfile(path, np.uint8) for path in paths})
            state.put_blob(blob_name(model.id), packed, OWNER)
    return replace(
        enrolment,
        models=enrolment.models | {language: model.id for language, model in models.items()},
        own_models=tuple(sorted({*enrolment.own_models, *(model.language for model in own)})),
    )


def blob_name(model_id: str) -> str:
    return f"model-{model_id}"


@lru_cache(8)
def _opened(folder: Path) -> Model:
    return Model(folder)


def pinned_model(state: State, model_id: str) -> Model:
    for model in shipped_models().values():
        if model.id == model_id:
            return model
    folder = platformdirs.user_cache_path("kpindex") / "models" / Path(model_id).name
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            fetched = Path(scratch, "model")
            fetched.mkdir()
            for name, content in load(state.blob(blob_name(model_id))).items():
                if name in FILES:
                    content.tofile(fetched / name)
            try:
                fetched.rename(folder)
            except OSError:
                if not folder.exists():  # else another process was quicker
                    raise
    return _opened(folder)
