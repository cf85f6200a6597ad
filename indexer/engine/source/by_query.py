"""Notice a user's _update_by_query or _delete_by_query, which one write of ours would abort."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from indexer.engine.client.dialect import Engine
from indexer.engine.source.indices import UserIndex
from indexer.engine.store.problems import Problem, Trouble

# The task list names a job's indices only in its description, as "update-by-query [a, b*]".
_TARGETS = re.compile(r"\[([^\]]*)\]")
_EVERY_INDEX = ("all indices", "_all")


def by_query_problems(engine: Engine, indices: Sequence[UserIndex]) -> dict[str, Problem]:
    """By uuid, for those of the indices on which such a job is running."""
    # The client's own method prints a warning that this API is a preview.
    wanted = {"actions": "*/byquery", "detailed": True, "group_by": "none"}
    reply = engine.client.perform_request(
        "GET", "/_tasks", params=wanted, headers={"accept": "application/json"}
    )
    patterns = []
    for task in reply.body.get("tasks", []):
        if targets := _TARGETS.search(task.get("description", "")):
            names = re.split(r", ?", targets[1])
            patterns += ["*" if name in _EVERY_INDEX else name for name in names]
    return {
        index.uuid: Problem(
            Trouble.BY_QUERY_JOB,
            f"a by-query job is running on {index.name}; we write there again when it ends",
        )
        for index in indices
        if any(fnmatchcase(name, pattern) for name in _names(index) for pattern in patterns)
    }


def _names(index: UserIndex) -> list[str]:
    return [index.name, *index.aliases, *([index.data_stream] if index.data_stream else [])]
