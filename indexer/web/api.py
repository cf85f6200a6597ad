"""The HTTP API."""

import io
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends, Query, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from indexer import exact_json
from indexer.engine.admin.curation import current_rules
from indexer.engine.admin.status import read_status
from indexer.engine.client.dialect import Json
from indexer.engine.search.results import Results
from indexer.engine.store.lease import is_watched
from indexer.engine.store.summary import SUMMARY_COLUMNS, Summary
from indexer.errors import InputError, MissingDocumentError
from indexer.files.tables import write_table
from indexer.tagging.options import MOST_TOP, Method
from indexer.tagging.output.curation import rules_to_json
from indexer.text.document import Document
from indexer.web.backend import Searching, Served

MOST_DOCUMENTS = 1000
router = APIRouter()


class ExactResponse(JSONResponse):
    """Survives the lone surrogates that documents may hold."""

    def render(self, content: Any) -> bytes:
        return exact_json.dumps(content)


def _results(
    searcher: Searching,
    q: Annotated[str, Query(description="Plain text; it has no syntax.")] = "",
    facet: Annotated[list[str] | None, Query(description="A keyword; repeatable.")] = None,
    match: Literal["all", "any"] = "all",
    group: Annotated[list[str] | None, Query(description="A category; repeatable.")] = None,
    page: int = 1,
    size: int = 10,
) -> Results:
    return searcher.search(
        q, facets=facet or (), match=match, groups=group or (), page=page, size=size
    )


def _summaries(
    searcher: Searching, back: Annotated[int, Query(ge=0, lt=1000, description="Rebuilds ago.")] = 0
) -> list[Summary]:
    return searcher.summaries(back + 2)[back:]


Found = Annotated[Results, Depends(_results)]
Summaries = Annotated[list[Summary], Depends(_summaries)]


class TagRequest(BaseModel):
    """Documents to tag, and how."""

    documents: list[Any] = Field(
        max_length=MOST_DOCUMENTS, description="Strings, or objects with id and text fields."
    )
    index: str | None = Field(
        None, description="Tag as this enrolled index does, with its statistics and curation."
    )
    fields: list[str] | None = Field(
        None, description="The text fields; by default title and body, or the index's."
    )
    method: Method | None = None
    top: int | None = Field(None, ge=1, le=MOST_TOP)
    language: str = "auto"
    present_only: bool = False


@router.post("/tag")
def tag(backend: Served, request: Annotated[TagRequest | list[Any], Body()]) -> Response:
    """Tag a batch. results has an entry for each document, in order: its tags, or its error."""
    if isinstance(request, list):
        if len(request) > MOST_DOCUMENTS:
            raise InputError(f"a batch may hold {MOST_DOCUMENTS} documents")
        request = TagRequest.model_validate({"documents": request})
    options = request.model_dump(
        include={"method", "top", "language", "present_only"}, exclude_defaults=True
    )
    searcher = backend.searcher(request.index, None) if request.index else None
    if searcher and options:
        raise InputError(f"an index has its own settings: leave out {', '.join(options)}")
    fields = request.fields or (searcher.enrolment.fields if searcher else ("title", "body"))
    scope_field = searcher.enrolment.scope_field if searcher else None
    results: dict[int, Json] = {}
    documents: dict[int, Document] = {}
    for at, item in enumerate(request.documents):
        record = (
            {fields[-1]: item} if isinstance(item, str) else item if isinstance(item, dict) else {}
        )
        id = str(record.get("id", at + 1))
        document = Document.from_record(id, record, fields, scope_field=scope_field)
        if document.passages or any(record.get(name) == "" for name in fields):
            documents[at] = document
        else:
            results[at] = {
                "id": id,
                "error": f"expected a string, or an object with text in {' or '.join(fields)}",
            }
    tagged = backend.tag(list(documents.values()), searcher, **options)
    results |= {at: result.to_json() for at, result in zip(documents, tagged, strict=True)}
    return ExactResponse({"results": [results[at] for at in sorted(results)]})


@router.get("/api/search")
def search(results: Found) -> Response:
    """Search, with facet counts and the keywords that are significant for the result."""
    return ExactResponse(results.to_json())


@router.get("/api/complete")
def complete(searcher: Searching, prefix: str) -> dict[str, int]:
    """Keywords that begin so, with their numbers of documents."""
    return searcher.complete(prefix)


@router.get("/api/related")
def related(searcher: Searching, keyword: str) -> list[str]:
    """Keywords that go with this one."""
    return searcher.related(keyword)


@router.get("/api/similar")
def similar(searcher: Searching, id: str, source: str | None = None) -> Response:
    """Documents like this one. source is its concrete index, if ids repeat under an alias."""
    return ExactResponse([hit.to_json() for hit in searcher.similar(id, source)])


@router.get("/api/keywords")
def keywords(searcher: Searching, top: Annotated[int, Query(ge=1, le=5000)] = 50) -> list[Json]:
    """The corpus keywords."""
    return [asdict(keyword) for keyword in searcher.keywords(top)]


@router.get("/api/summary")
def summary(kept: Summaries, format: Literal["json", "csv"] = "json") -> Response:
    """A stored summary: top keywords, changes, trends and groups."""
    if not kept:
        raise MissingDocumentError("there is no such summary yet")
    if format == "json":
        return ExactResponse(asdict(kept[0]))
    write_table(table := io.StringIO(), SUMMARY_COLUMNS, kept[0].rows())
    # The byte-order mark is what makes Excel read Japanese properly.
    content = table.getvalue().encode("utf-8-sig", "replace")
    return Response(
        content,
        media_type="text/csv",
        headers={"Content-Disposition": 'attachment; filename="keywords.csv"'},
    )


@router.get("/api/curation")
def curation(searcher: Searching) -> Json:
    """The curation rules, as kpindex curate import takes them."""
    return rules_to_json(current_rules(searcher.state, searcher.enrolment.source))


@router.get("/api/status")
def status(searcher: Searching) -> Json:
    """Backlog, rate, failures, and what holds work up."""
    return asdict(read_status(searcher.state, searcher.enrolment.source))


@router.get("/healthz")
def health(backend: Served) -> dict[str, bool]:
    """200 if the engine answers, else 503. Needs no token."""
    return {"engine": True, "watcher": is_watched(backend.state)}
