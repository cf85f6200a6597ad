import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings

pytest_plugins = ["tests.system"]
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "servers" in item.fixturenames:
            item.add_marker("servers")
    # The slow tests start first, so that parallel processes finish together.
    items.sort(key=lambda item: not item.get_closest_marker("servers"))
    items.sort(key=lambda item: not item.get_closest_marker("longest"))


@pytest.fixture(scope="session", autouse=True)
def _no_settings_from_outside():
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ:
            if name.startswith("KPINDEX_") and not name.startswith(
                ("KPINDEX_TEST_", "KPINDEX_CACHE")
            ):
                patch.delenv(name)
        yield


def run_kpindex(*arguments, status=0, env=None, input=""):
    """Run the command as a user does."""
    command = [sys.executable, "-m", "indexer.cli", *map(str, arguments)]
    done = subprocess.run(
        command, input=input, env=env, capture_output=True, text=True, timeout=400
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    done.rows = lambda: [json.loads(line) for line in done.stdout.splitlines()]
    return done


@pytest.fixture(scope="session")
def kpindex():
    return run_kpindex


@pytest.fixture
def jsonl(tmp_path):
    def write(records, name="documents.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write
