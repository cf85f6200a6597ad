"""A connection to the engine, and all that differs between Elasticsearch 8, 9 and OpenSearch."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from elastic_transport import Urllib3HttpNode
from elasticsearch import AuthorizationException, Elasticsearch

import mappings
from indexer.connection import Connection
from indexer.engine.client.transport import NOT_ELASTIC_HEADER, PlainNode, new_client
from indexer.errors import EngineError

Json = dict[str, Any]
Product = Literal["elasticsearch", "opensearch"]


@dataclass(frozen=True)
class Engine:
    """One cluster, as one installation (its prefix) sees it.

    verbatim is a second client, for whole documents: it keeps the spelling of their numbers.
    version is empty if the credentials may not ask for it.
    """

    client: Elasticsearch
    verbatim: Elasticsearch
    product: Product
    prefix: str
    version: tuple[int, ...] = ()
    is_serverless: bool = False

    @property
    def hides_vectors(self) -> bool:
        """Whether a document comes without its vectors unless they are asked for."""
        return self.product == "elasticsearch" and self.version >= (9, 2)

    def latest_copy(self, shard: int | None = None) -> str | None:
        """The search preference that sees every refreshed write, on one shard or on all.

        OpenSearch's replicas may copy segments some time later. Elasticsearch's never do.
        """
        choices = [] if shard is None else [f"_shards:{shard}"]
        if self.product == "opensearch":
            choices.append("_primary")
        return "|".join(choices) or None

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

    def missing_privileges(self, wanted: dict[str, list[str]], cluster: list[str]) -> list[str]:
        """Only Elasticsearch can say in advance; OpenSearch refuses the request itself."""
        if self.product == "opensearch":
            return []
        asked = [{"names": [name], "privileges": needs} for name, needs in wanted.items()]
        # Without security the endpoint does not exist, and nothing is missing.
        client = self.client.options(ignore_status=(400, 404, 405, 500))
        reply = client.security.has_privileges(cluster=cluster, index=asked).body
        granted = {"the cluster": reply.get("cluster", {}), **reply.get("index", {})}
        return [
            f"{privilege} on {name}"
            for name, privileges in granted.items()
            for privilege, is_granted in privileges.items()
            if not is_granted
        ]


def connect(connection: Connection) -> Engine:
    product, version, is_serverless = _identify(new_client(connection, PlainNode))
    is_nine = product == "elasticsearch" and version >= (9,)
    node = Urllib3HttpNode if is_nine else PlainNode
    client, verbatim = new_client(connection, node), new_client(connection, node, verbatim=True)
    return Engine(client, verbatim, product, connection.prefix, version, is_serverless)


def _identify(client: Elasticsearch) -> tuple[Product, tuple[int, ...], bool]:
    """The product, its version, and whether it is Elastic's Serverless."""
    try:
        with client:
            info = client.info().body
    except AuthorizationException as refusal:  # a read-only key may not ask
        is_elastic = NOT_ELASTIC_HEADER not in refusal.meta.headers
        return "elasticsearch" if is_elastic else "opensearch", (), False
    about = info.get("version") if isinstance(info, dict) else None
    if not isinstance(about, dict) or "number" not in about:
        raise EngineError("the server at KPINDEX_URL is neither Elasticsearch nor OpenSearch")
    version = tuple(map(int, re.findall(r"\d+", about["number"])[:2]))
    if about.get("distribution") == "opensearch":
        return "opensearch", version, False
    if version < (8,):
        raise EngineError(f"Elasticsearch {about['number']} is too old: 8 or 9 is needed")
    return "elasticsearch", version, about.get("build_flavor") == "serverless"
