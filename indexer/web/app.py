"""The FastAPI application."""

from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from indexer.connection import Connection
from indexer.engine.client.replies import ENGINE_ERRORS, describe
from indexer.errors import KpindexError, MissingDocumentError
from indexer.web import api, pages
from indexer.web.backend import Backend
from indexer.web.guard import Access


def create_app(connection: Connection, index: str | None, access: Access) -> FastAPI:
    app = FastAPI(
        title="keyphrase-indexer",
        version=version("keyphrase-indexer"),
        docs_url=None,
        redoc_url=None,
    )
    app.state.backend = Backend(connection, index)
    app.include_router(api.router, default_response_class=api.ExactResponse)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(packages=[("indexer.web", "static")]))
    app.middleware("http")(access)
    for kind in *ENGINE_ERRORS, KpindexError, RequestValidationError:
        app.add_exception_handler(kind, _explain)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, message = 422, f"{first['loc'][-1]}: {first['msg']}"
    else:
        status = 404 if isinstance(error, MissingDocumentError) else 400
        is_ours = isinstance(error, ENGINE_ERRORS) and getattr(error, "status_code", 0) != 400
        status, message = 503 if is_ours else status, describe(error)
    if request.url.path.startswith(("/api/", "/tag", "/healthz")):
        return api.ExactResponse({"detail": message}, status)
    return pages.render(request, "error", status=status, message=message)


def serve(connection: Connection, index: str | None, access: Access, host: str, port: int) -> None:
    uvicorn.run(create_app(connection, index, access), host=host, port=port, log_level="warning")
