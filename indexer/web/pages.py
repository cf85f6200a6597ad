"""Server-rendered pages. All their state is in the URL."""

import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader

from indexer.engine.admin.curation import add_rules, current_rules, undo_rule
from indexer.engine.admin.status import read_status
from indexer.engine.search.searcher import DEEPEST_RESULT, Searcher
from indexer.errors import InputError
from indexer.files.vocabularies import read_rules, read_vocabulary
from indexer.tagging.output.curation import Rule
from indexer.text.document import Document
from indexer.web.api import Found, Summaries
from indexer.web.backend import TEXT_LOCK, Searching, Served
from indexer.web.highlight import highlighted, snippet
from indexer.web.reasons import reasons

router = APIRouter(include_in_schema=False)
_templates = Environment(
    loader=PackageLoader("indexer.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters["number"] = "{:,}".format
_templates.globals |= {"snippet": snippet, "reasons": reasons}
_SHOWN_CHARACTERS = 50_000
Text = Annotated[str, Form()]


class Links:
    """URLs that keep the index and the scope, and on request the whole search."""

    def __init__(self, request: Request) -> None:
        self._all = request.query_params.multi_items()
        self.context = [(name, value) for name, value in self._all if name in ("index", "scope")]

    def to(self, path: str, **parameters: Any) -> str:
        query = urlencode([*self.context, *parameters.items()], errors="replace")
        return f"{path}?{query}" if query else path

    def changed(self, name: str, value: Any, toggle: bool = False) -> str:
        """This search from its first page, with one value set, or else added or taken away."""
        pair = name, str(value)
        kept = [
            item
            for item in self._all
            if item[0] != "page" and (item != pair if toggle else item[0] != name)
        ]
        return "/?" + urlencode(
            kept + [pair] * (not toggle or pair not in self._all), errors="replace"
        )


def render(
    request: Request, name: str, searcher: Searcher | None = None, status: int = 200, **values: Any
) -> Response:
    indices = request.app.state.backend.indices() if searcher else []
    page = _templates.get_template(f"{name}.html").render(
        request=request, links=Links(request), searcher=searcher, indices=indices, **values
    )
    return HTMLResponse(page.encode(errors="replace"), status)


@router.get("/")
def search(request: Request, searcher: Searching, results: Found, size: int = 10) -> Response:
    has_next = results.page * size < results.total and (results.page + 1) * size <= DEEPEST_RESULT
    return render(request, "search", searcher, results=results, has_next=has_next)


@router.get("/document")
def document(request: Request, searcher: Searching, id: str, source: str | None = None) -> Response:
    hit = searcher.document(id, source)
    with TEXT_LOCK:
        (fresh,) = searcher.corpus.tag([hit.document], [searcher.address(id, source).record_id])
    return render(
        request,
        "document",
        searcher,
        hit=hit,
        text=highlighted(hit.document, hit.keyphrases, hit.language, _SHOWN_CHARACTERS),
        explained={phrase.text: phrase for phrase in fresh.details},
        similar=searcher.similar(id, source),
    )


@router.get("/overview")
def overview(request: Request, searcher: Searching, kept: Summaries, back: int = 0) -> Response:
    shown = kept[0].keywords[:30] if kept else []
    examples = searcher.documents([keyword.examples[0] for keyword in shown])
    titles = {hit.id: hit.title for hit in examples}
    plain = [asdict(summary) for summary in kept]
    return render(request, "overview", searcher, kept=plain, shown=shown, titles=titles, back=back)


@router.get("/try")
def try_form(request: Request) -> Response:
    return render(request, "try")


@router.post("/try")
def try_text(
    request: Request,
    backend: Served,
    title: Text = "",
    body: Text = "",
    index: str | None = None,
    scope: str = "",
) -> Response:
    searcher = backend.searcher(index, scope) if index or backend.indices() else None
    typed = replace(Document.from_text(body, title), scope=scope)
    (tagged,) = backend.tag([typed], searcher)
    text = highlighted(typed, tagged.keyphrases, tagged.language, _SHOWN_CHARACTERS)
    return render(request, "try", searcher, title=title, body=body, tagged=tagged, text=text)


@router.get("/status")
def status(request: Request, searcher: Searching) -> Response:
    return render(
        request, "status", searcher, state=read_status(searcher.state, searcher.enrolment.source)
    )


@router.get("/curation")
def curation(request: Request, searcher: Searching) -> Response:
    return render(
        request,
        "curation",
        searcher,
        rules=current_rules(searcher.state, searcher.enrolment.source),
    )


@router.post("/curation")
def curate(
    request: Request, searcher: Searching, action: Text, phrases: Text, label: Text = ""
) -> Response:
    entry = [text for text in (label, *phrases.split(";")) if text.strip()]
    add_rules(searcher.state, searcher.enrolment.source, [Rule.of(action, [entry])])
    return _back_to_curation(request)


@router.post("/curation/undo")
def undo(
    request: Request, searcher: Searching, number: Annotated[int, Form()], rule: Text
) -> Response:
    source = searcher.enrolment.source
    if rule not in map(str, current_rules(searcher.state, source)[number - 1 : number]):
        raise InputError("the rules have changed since this page was shown; reload it")
    undo_rule(searcher.state, source, number)
    return _back_to_curation(request)


@router.post("/curation/file")
def upload(request: Request, searcher: Searching, action: Text, file: UploadFile) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file" + "".join(Path(file.filename or "").suffixes[-2:])[:20])
        path.write_bytes(file.file.read())
        try:
            is_export = action == "import"
            rules = (
                read_rules(str(path))
                if is_export
                else [Rule.of(action, read_vocabulary(str(path)))]
            )
        except InputError as error:
            raise InputError(str(error).replace(str(path), file.filename or "the file")) from error
    add_rules(searcher.state, searcher.enrolment.source, rules)
    return _back_to_curation(request)


def _back_to_curation(request: Request) -> Response:
    return RedirectResponse(Links(request).to("/curation"), 303)


@router.get("/docs")
def reference(request: Request) -> Response:
    """FastAPI's own page would load scripts from a CDN."""
    return render(request, "reference", schema=request.app.openapi())
