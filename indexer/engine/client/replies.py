"""Read the engine's replies strictly: a partial answer must never pass for a whole one."""

from collections.abc import Sequence
from typing import Any

from elasticsearch import ApiError, AuthenticationException, SSLError, TransportError

from indexer import exact_json
from indexer.connection import without_credentials
from indexer.engine.client.dialect import Engine, Json
from indexer.errors import EngineError

ENGINE_ERRORS = (ApiError, TransportError, EngineError)
_BULK_BYTES = 8 * 2**20


def complete(reply: Any) -> Json:
    body: Json = getattr(reply, "body", reply)
    if "error" in body:
        raise EngineError(reason(body["error"]))
    if body.get("timed_out") or body.get("_shards", {}).get("failed"):
        failures = body.get("_shards", {}).get("failures") or [{"reason": "it timed out"}]
        raise EngineError(f"the engine answered in part: {reason(failures[0].get('reason'))}")
    return body


def search(engine: Engine, index: str, body: Json, **parameters: Any) -> Json:
    client = engine.client
    return complete(
        client.search(index=index, allow_partial_search_results=False, body=body, **parameters)
    )


def hits(reply: Json) -> list[Json]:
    return list(reply.get("hits", {}).get("hits", []))


def count(engine: Engine, index: str, query: Json | None = None) -> int:
    return int(
        complete(engine.client.count(index=index, query=query or {"match_all": {}}))["count"]
    )


def get_many(engine: Engine, wanted: Sequence[Json]) -> list[Json | None]:
    """None only where the document or its index is really gone."""
    found: list[Json | None] = []
    for document in engine.client.mget(docs=wanted)["docs"] if wanted else []:
        if "error" in document and not is_missing_index(document["error"]):
            raise EngineError(reason(document["error"]))
        found.append(document if document.get("found") else None)
    return found


def bulk(engine: Engine, operations: Sequence[Sequence[Json]], **parameters: Any) -> list[Json]:
    """A result for each operation, itself an action and perhaps a body. Sent in bounded parts."""
    results: list[Json] = []
    lines: list[Any] = []
    size = 0
    for number, operation in enumerate(operations, 1):
        encoded = [exact_json.dumps(line) for line in operation]
        lines, size = lines + encoded, size + sum(map(len, encoded))
        if size > _BULK_BYTES or number == len(operations):
            items = engine.client.bulk(operations=lines, **parameters)["items"]
            results += [result for item in items for result in item.values()]
            lines, size = [], 0
    return results


def raise_unless(results: Sequence[Json], *harmless: int) -> None:
    for result in results:
        if "error" in result and result["status"] not in harmless:
            raise EngineError(reason(result["error"]))


def is_missing_index(error: Any) -> bool:
    return isinstance(error, dict) and error.get("type") == "index_not_found_exception"


def reason(error: Any) -> str:
    if not isinstance(error, dict):
        return str(error)[:300]
    cause = (error.get("root_cause") or [error])[0]
    return f"{cause.get('type')}: {cause.get('reason')}"[:300]


def describe(error: BaseException) -> str:
    """One line for people, with no secret in it."""
    if isinstance(error, AuthenticationException):
        return "the engine refused the credentials: set KPINDEX_API_KEY or KPINDEX_PASSWORD"
    if isinstance(error, ApiError):
        detail = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
        text = f"the engine answered {error.status_code}: {reason(detail)}"
    elif isinstance(error, SSLError):
        text = f"TLS failed; if the engine has a private CA, set KPINDEX_CA_CERT ({error.message})"
    elif isinstance(error, TransportError):
        text = f"cannot reach the engine; check KPINDEX_URL ({str(error.message)[:200]})"
    else:
        text = str(error) or type(error).__name__
    return " ".join(without_credentials(text).split())
