"""The official client, and all that differs between Elasticsearch 8, 9 and OpenSearch."""

import re
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from elastic_transport import Urllib3HttpNode
from elasticsearch import AuthorizationException, Elasticsearch
from elasticsearch.serializer import JsonSerializer, NdjsonSerializer

import mappings
from indexer import exact_json
from indexer.connection import Connection
from indexer.errors import EngineError, InputError

Json = dict[str, Any]
Product = Literal["elasticsearch", "opensearch"]
_VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+([\w-]+); *compatible-with=\d+")


class PlainNode(Urllib3HttpNode):
    """Client 9's vendor media types are refused by Elasticsearch 8 and by OpenSearch."""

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
        response.meta.headers.setdefault("x-elastic-product", "Elasticsearch")
        return response


class _ExactJson(JsonSerializer):
    def json_dumps(self, data: Any) -> bytes:
        return exact_json.dumps(data)

    def json_loads(self, data: bytes) -> Any:
        return exact_json.loads(data) if data else None


class _ExactLines(_ExactJson, NdjsonSerializer):
    mimetype = NdjsonSerializer.mimetype


@dataclass(frozen=True)
class Engine:
    client: Elasticsearch
    product: Product
    prefix: str
    is_serverless: bool = False

    def usable(self, settings: Json) -> Json:
        """Serverless manages shards and replicas itself, and refuses their settings."""
        if not self.is_serverless:
            return settings
        return {k: v for k, v in settings.items() if not k.endswith(("shards", "replicas"))}

    def dense_mapping(self) -> tuple[Json, Json]:
        """Index settings and a field definition for native kNN."""
        definition = mappings.load("dense")[self.product]
        return definition["settings"], definition["field"]

    def nearest(self, field: str, vector: list[int], size: int, filters: list[Json]) -> Json:
        """The part of a search body that asks for native kNN."""
        search: Json = {"k": size, "filter": {"bool": {"filter": filters}}}
        if self.product == "opensearch":
            return {"query": {"knn": {field: search | {"vector": vector}}}}
        return {
            "knn": search | {"field": field, "query_vector": vector, "num_candidates": 4 * size}
        }

    def missing_privileges(self, wanted: dict[str, list[str]]) -> list[str]:
        """Only Elasticsearch can say in advance; OpenSearch refuses the request itself."""
        if self.product == "opensearch":
            return []
        asked = [{"names": [name], "privileges": needs} for name, needs in wanted.items()]
        # Without security the endpoint does not exist, and nothing is missing.
        client = self.client.options(ignore_status=(400, 404, 405, 500))
        granted = client.security.has_privileges(index=asked).body.get("index", {})
        return [
            f"{need} on {name}"
            for name in granted
            for need, has in granted[name].items()
            if not has
        ]


def connect(connection: Connection) -> Engine:
    plain = _client(connection, PlainNode)
    try:
        info = plain.info()
    except AuthorizationException as refusal:  # a read-only key may not ask
        is_elastic = "OpenSearch" not in str(refusal.body) and "no permissions for" not in str(
            refusal.body
        )
        return Engine(plain, "elasticsearch" if is_elastic else "opensearch", connection.prefix)
    version = info.body.get("version") if isinstance(info.body, dict) else None
    if not isinstance(version, dict) or "number" not in version:
        raise EngineError("the server at KPINDEX_URL is neither Elasticsearch nor OpenSearch")
    if version.get("distribution") == "opensearch":
        return Engine(plain, "opensearch", connection.prefix)
    major = int(version["number"].partition(".")[0])
    if major < 8:
        raise EngineError(f"Elasticsearch {version['number']} is too old: 8 or 9 is needed")
    client = plain if major == 8 else _client(connection, Urllib3HttpNode)
    is_serverless = version.get("build_flavor") == "serverless"
    return Engine(client, "elasticsearch", connection.prefix, is_serverless)


def _client(connection: Connection, node: type[Urllib3HttpNode]) -> Elasticsearch:
    options: Json = {"ca_certs": connection.ca_cert} if connection.ca_cert else {}
    if connection.api_key:
        options["api_key"] = connection.api_key
    elif connection.password:
        options["basic_auth"] = connection.username, connection.password
    serializers = {serializer.mimetype: serializer() for serializer in (_ExactJson, _ExactLines)}
    try:
        url = urlsplit(connection.url)
        if not url.port:
            url = url._replace(netloc=f"{url.netloc}:{443 if url.scheme == 'https' else 80}")
        # Our callers retry, and know what is safe to repeat.
        return Elasticsearch(
            url.geturl(),
            node_class=node,
            serializers=serializers,
            request_timeout=30,
            max_retries=1,
            retry_on_status=(),
            **options,
        )
    except (ValueError, OSError) as error:
        cause = "the URL is malformed" if "ort" in str(error) or "URL" in str(error) else error
        raise InputError(f"cannot use these connection settings: {cause}") from None
