"""Read the engine's replies strictly: a partial answer must never pass for a whole one."""

from collections.abc import Iterable, Sequence
from typing import Any

from elasticsearch import ApiError, AuthenticationException, SSLError, TransportError

from indexer import exact_json
from indexer.connection import without_credentials
from indexer.engine.client.dialect import Engine, Json
from indexer.engine.client.sizes import in_parts
from indexer.errors import EngineError

ENGINE_ERRORS = (ApiError, TransportError, EngineError)
NOT_FOUND, CONFLICT, TOO_LARGE, TOO_MANY_REQUESTS = 404, 409, 413, 429


def complete(reply: Any) -> Json:
    body: Json = getattr(reply, "body", reply)
    if "error" in body:
        raise EngineError(reason(body["error"]))
    if body.get("timed_out") or body.get("_shards", {}).get("failed"):
        failures = body.get("_shards", {}).get("failures") or [{"reason": "it timed out"}]
        raise EngineError(f"the engine answered in part: {reason(failures[0].get('reason'))}")
    return body


def search(engine: Engine, index: str | list[str], body: Json, **parameters: Any) -> Json:
    reply = engine.client.search(
        index=index, allow_partial_search_results=False, body=body, **parameters
    )
    return complete(reply)


def search_latest(
    engine: Engine, index: str | list[str], body: Json, shard: int | None = None, **parameters: Any
) -> Json:
    """A search that sees every refreshed write, for what we base decisions on."""
    return search(engine, index, body, preference=engine.latest_copy(shard), **parameters)


def hits(reply: Json) -> list[Json]:
    return list(reply.get("hits", {}).get("hits", []))


def total(reply: Json) -> int:
    """How many documents matched a search that tracks its total."""
    return int(reply["hits"]["total"]["value"])


def version_of(reply: Any) -> Json:
    """The parameters that make a write conditional on a document being as in this reply."""
    return {"if_seq_no": reply["_seq_no"], "if_primary_term": reply["_primary_term"]}


def found(document: Json) -> Json | None:
    """An entry of a multi-get; None only if the document or its index is really gone."""
    if is_unreadable(document):
        raise EngineError(reason(document["error"]))
    return document if document.get("found") else None


def is_unreadable(document: Json) -> bool:
    return "error" in document and error_type(document["error"]) != "index_not_found_exception"


def bulk(engine: Engine, operations: Iterable[Sequence[Json]], **parameters: Any) -> list[Json]:
    """A result for each operation, itself an action and perhaps a body. Sent in bounded parts."""
    encoded = ([exact_json.dumps(line) for line in operation] for operation in operations)
    results: list[Json] = []
    for part in in_parts(encoded, lambda lines: sum(map(len, lines))):
        lines: list[Any] = [line for operation in part for line in operation]
        items = engine.client.bulk(operations=lines, **parameters)["items"]
        results += [result for item in items for result in item.values()]
    return results


def raise_unless(results: Sequence[Json], *harmless: int) -> None:
    for result in results:
        if "error" in result and result["status"] not in harmless:
            raise EngineError(reason(result["error"]))


def is_passing(error: Exception) -> bool:
    """Whether the engine was only busy or out of reach, so that asking again may work."""
    if isinstance(error, ApiError):
        return error.status_code == TOO_MANY_REQUESTS or error.status_code >= 500
    return isinstance(error, TransportError)


def error_type(error: Any) -> str | None:
    return error.get("type") if isinstance(error, dict) else None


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
        text = f"the engine answered {error.status_code}: {reason(detail or 'no reason given')}"
    elif isinstance(error, SSLError):
        text = (
            f"TLS failed ({error.message}). The engine's certificate must name its host, and be "
            "signed by a public CA or by the one in KPINDEX_CA_CERT"
        )
    elif isinstance(error, TransportError):
        text = f"cannot reach the engine; check KPINDEX_URL ({str(error.message)[:200]})"
    else:
        text = str(error) or type(error).__name__
    return " ".join(without_credentials(text).split())
