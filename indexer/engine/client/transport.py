"""The official client, set up so that Elasticsearch 8, 9 and OpenSearch all accept it."""

import json
import re
import ssl
from typing import Any
from urllib.parse import urlsplit

from elastic_transport import Urllib3HttpNode
from elasticsearch import Elasticsearch
from elasticsearch.serializer import JsonSerializer, NdjsonSerializer

from indexer import exact_json
from indexer.connection import Connection
from indexer.errors import InputError

# Marks a reply that came without Elasticsearch's product header.
NOT_ELASTIC_HEADER = "x-kpindex-not-elastic"
_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")


class PlainNode(Urllib3HttpNode):
    """Sends plain media types, as Elasticsearch 8 and OpenSearch refuse client 9's own."""

    def perform_request(
        self,
        method: str,
        target: str,
        body: Any = None,
        headers: Any = None,
        request_timeout: Any = None,
    ) -> Any:
        for name in "accept", "content-type":
            if headers and name in headers:
                headers = headers.copy()
                headers[name] = _VENDOR_TYPE.sub(r"\1", headers[name])
        response = super().perform_request(method, target, body, headers, request_timeout)
        if "x-elastic-product" not in response.meta.headers:
            response.meta.headers["x-elastic-product"] = "Elasticsearch"
            response.meta.headers[NOT_ELASTIC_HEADER] = "true"
        return response


class _Json(JsonSerializer):
    """Writes numbers as they were spelled, and reads them as plain floats."""

    def json_dumps(self, data: Any) -> bytes:
        return exact_json.dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return json.loads(data) if data else None


class _VerbatimJson(_Json):
    """Reads numbers with their spelling too."""

    def json_loads(self, data: bytes) -> Any:
        return exact_json.loads(data) if data else None


class _JsonLines(_Json, NdjsonSerializer):
    """For the bodies of bulk requests."""

    mimetype = NdjsonSerializer.mimetype


def new_client(
    connection: Connection, node: type[Urllib3HttpNode], verbatim: bool = False
) -> Elasticsearch:
    options: dict[str, Any] = {}
    if connection.api_key:
        options["api_key"] = connection.api_key
    elif connection.password:
        options["basic_auth"] = connection.username, connection.password
    if connection.ca_cert and connection.url.startswith("https:"):
        options["ssl_context"] = trusting(connection.ca_cert)
    serializers = [_VerbatimJson() if verbatim else _Json(), _JsonLines()]
    try:
        # Our callers retry, and know what is safe to repeat.
        return Elasticsearch(
            _with_port(connection.url),
            node_class=node,
            serializers={serializer.mimetype: serializer for serializer in serializers},
            request_timeout=30,
            max_retries=1,
            retry_on_status=(),
            **options,
        )
    except ValueError:
        # The cause may quote the URL, and so a password.
        raise InputError("the engine's URL is malformed; give http(s)://HOST:PORT") from None


def trusting(ca_cert: str) -> ssl.SSLContext:
    """Verifies the chain and the host name against this CA."""
    try:
        context = ssl.create_default_context(cafile=ca_cert)
    except OSError as error:
        raise InputError(f"cannot use {ca_cert} as a CA certificate: {error}") from error
    # From Python 3.13 this would refuse a CA without keyUsage, as Elasticsearch 8.16 makes them.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _with_port(url: str) -> str:
    parts = urlsplit(url)
    if parts.port:
        return url
    port = 443 if parts.scheme == "https" else 80
    return parts._replace(netloc=f"{parts.netloc}:{port}").geturl()
