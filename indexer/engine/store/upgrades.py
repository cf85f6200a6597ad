"""The version of each store in the engine, and the steps that upgrade older records.

A record is upgraded whenever it is read, and stored anew only when it next changes. The steps
work on plain JSON, so that they hold whatever later happens to the schemas.
"""

from indexer.engine.store.digests import digest
from indexer.formats import Json, Upgrade
from indexer.text.languages.codes import usual_code

STATE_VERSION = 2
BLOB_VERSION = 2
TERM_RECORD_VERSION = 2
TAGS_VERSION = 2


def _enrolment_from_1(old: Json) -> Json:
    """Every stage inherits the one fingerprint of version 1, so that nothing is analysed again."""
    options = old["options"]
    read = tuple(old["fields"]), old["labels_field"], old["scope_field"]
    fingerprint = digest(read, sorted(options.items()), sorted(old["models"].items()))
    is_wide = (options["top"] or 0) > 20
    return old | {
        "options": options | {"wide_beam": is_wide, "language": usual_code(options["language"])},
        "models": {usual_code(code): id for code, id in old["models"].items()},
        "own_models": [usual_code(code) for code in old["own_models"]],
        "fingerprints": dict.fromkeys(["analysis", "ranking", "output"], fingerprint),
        "has_unlisted_indices": True,
    }


def _progress_from_1(old: Json) -> Json:
    """A backfill renews the analyses that need it, and writes every document in today's format.

    It also takes the place of any unfinished job.
    """
    spans = {shard: [-1, cursor] for shard, cursor in old["cursors"].items()}
    was_busy = any(job["kind"] != "sweep" for job in old["jobs"])
    jobs: list[Json] = [
        {"kind": "analyse", "spans": spans},
        {"kind": "rebuild", "rewrites_all": True, "ranks_all": was_busy},
        {"kind": "tag", "spans": spans},
    ]
    asked = {"retag": "", "rebuild": "", "selection": "", "retry": 0} | old["answered"]
    kept = "cursors", "backlog", "rebuilt_at", "rebuilt_from", "scans", "totals"
    return {name: old[name] for name in kept} | {
        "jobs": [job | {"number": number} for number, job in enumerate(jobs)],
        "jobs_made": len(jobs),
        "answered": {
            **dict.fromkeys(["analysis", "ranking", "output"], asked["retag"]),
            **{name: asked[name] for name in ("rebuild", "selection", "retry")},
        },
    }


def _snapshot_from_1(old: Json) -> Json:
    scopes = {
        name: {
            "display_forms": part["labels"],
            "keywords": part["keywords"],
            "facets": part["facets"],
        }
        for name, part in old["scopes"].items()
    }
    return old | {"scopes": scopes}


def _term_record_from_1(old: Json) -> Json:
    # Version 1 marked a document that was given up on by the start of its failure's text.
    new = old | {"gave_up": (old.get("failure") or "").startswith("gave up: ")}
    # The other languages' term keys have changed, and with no fingerprint they are analysed again.
    return new if old.get("language") in (None, "en", "ja") else new | {"fingerprint": ""}


def _tags_from_1(old: Json) -> Json:
    """Version 1 kept no digest, and no edit either: all its phrases are our own."""
    return old | {"digest": None}


ENROLMENT: dict[int, Upgrade] = {1: _enrolment_from_1}
PROGRESS: dict[int, Upgrade] = {1: _progress_from_1}
SNAPSHOT: dict[int, Upgrade] = {1: _snapshot_from_1}
TERM_RECORD: dict[int, Upgrade] = {1: _term_record_from_1}
TAGS: dict[int, Upgrade] = {1: _tags_from_1}
