import json

from tests.system import REEFS


def test_ingest_never_replaces_unless_told(system, kpindex, jsonl):
    index, env = system.name(), system.connection.environment()
    first = jsonl([{"id": 1, **REEFS}, REEFS, REEFS])
    assert "3 loaded" in kpindex("ingest", index, first, env=env).stderr
    assert "3 unchanged" in kpindex("ingest", index, first, env=env).stderr
    second = jsonl([{"id": 1, "title": "Other", "body": "Text"}])
    assert "--overwrite" in kpindex("ingest", index, second, env=env, status=2).stderr
    assert system.sources(index)["1"]["title"] == REEFS["title"]
    kpindex("ingest", index, second, "--overwrite", env=env)
    assert system.sources(index)["1"]["title"] == "Other"


def test_tag_and_evaluate_read_a_sample_without_enrolling(system):
    index = system.create(50)
    flags = "--index", index, "--sample", 8, "--query", "topic:energy"
    rows = [
        json.loads(line)
        for line in system.run("tag", "--method", "fast", "--jobs", 1, *flags).stdout.splitlines()
    ]
    sources = system.sources(index)
    assert [sources[row["id"]]["topic"] for row in rows] == ["energy"] * 8
    report = json.loads(system.run("evaluate", "--methods", "fast", "--json", *flags).stdout)
    assert report["measures"]["F1@5"] > 30
    assert set(system.versions(index).values()) == {1}


def test_ingest_keeps_a_numbers_spelling(system, tmp_path):
    index = system.name()
    (path := tmp_path / "in.json").write_text('{"id":1,"title":"A","body":"B","release":1.10}')
    system.run("ingest", index, path)
    assert '"release":1.10' in system.spelled(index, "1")
