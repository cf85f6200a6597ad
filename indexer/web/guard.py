"""Who may talk to the server: Host, Origin, token and size."""

import base64
import binascii
import ipaddress
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from indexer.errors import InputError

LARGEST_REQUEST = 32 * 2**20
_SHORTEST_TOKEN = 12
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; "
    "form-action 'self'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    return bool((address := _address(host)) and address.is_loopback)


@dataclass(frozen=True)
class Access:
    """The middleware that lets a request in, or refuses it."""

    token: str | None = None
    hosts: Sequence[str] = ()

    @classmethod
    def for_address(cls, host: str, token: str | None, allowed: Sequence[str]) -> "Access":
        if not token and (allowed or not _is_loopback(host)):
            raise InputError("serving beyond this machine needs a token: set KPINDEX_TOKEN")
        if token and len(token) < _SHORTEST_TOKEN:
            raise InputError(f"the token must have at least {_SHORTEST_TOKEN} characters")
        return cls(token or None, [name.lower() for name in (host, *allowed)] if token else ())

    async def __call__(
        self, request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := self._refusal(request):
            challenge = {"WWW-Authenticate": 'Basic realm="kpindex"'} if refusal[0] == 401 else None
            response: Response = JSONResponse({"detail": refusal[1]}, refusal[0], challenge)
        else:
            response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        authority = headers.get("host", "").lower()
        host = (
            authority[1:].partition("]")[0] if authority[:1] == "[" else authority.partition(":")[0]
        )
        # Only a name can be rebound to this server by someone else's DNS.
        if not (_is_loopback(host) or host in self.hosts or (self.token and _address(host))):
            return 400, "this Host is not allowed; start the server with --allowed-host"
        is_foreign = (
            headers.get("origin", f"://{authority}").lower().partition("://")[2] != authority
        )
        if is_foreign or (
            request.method != "GET" and headers.get("sec-fetch-site") == "cross-site"
        ):
            return 403, "requests from other sites are refused"
        if self.token and request.scope["path"] != "/healthz":
            given = _token_in(headers.get("authorization", ""))
            if not secrets.compare_digest(given, self.token.encode()):
                return 401, "give the token, as a Bearer token or as the password"
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return 413, f"a request may hold {LARGEST_REQUEST >> 20} MB"
        return None


def _token_in(authorization: str) -> bytes:
    scheme, _, value = authorization.partition(" ")
    try:
        is_basic = scheme.lower() == "basic"
        return base64.b64decode(value).partition(b":")[2] if is_basic else value.encode()
    except (binascii.Error, ValueError):
        return b""
