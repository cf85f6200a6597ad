import json
import shutil

import pytest

from indexer.tagging.model import DESCRIPTION, SHIPPED


@pytest.fixture
def model_copy(tmp_path_factory):
    """Copies a shipped model as a user's folder, with these fields of model.json changed."""

    def copy(name, **changes):
        folder = tmp_path_factory.mktemp("model")
        shutil.copytree(SHIPPED / name, folder, dirs_exist_ok=True)
        if changes:
            stored = json.loads((folder / DESCRIPTION).read_text())
            (folder / DESCRIPTION).write_text(json.dumps(stored | changes))
        return folder

    return copy
