"""Things that operators do to a cluster, for the fault run and the tests."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from elasticsearch import Elasticsearch

from indexer.demo.servers import Server, free_port, private_engine


@contextmanager
def two_nodes(snapshot_folder: str) -> Iterator[tuple[Server, Server]]:
    """The first node leads the cluster, and the second only holds data."""
    port = free_port()
    common = {
        "discovery.type": "zen",
        "discovery.seed_hosts": [f"127.0.0.1:{port}"],
        "path.repo": snapshot_folder,
    }
    leader = {"node.name": "first", "transport.port": port}
    leader |= {"cluster.initial_cluster_manager_nodes": ["first"]}
    with (
        private_engine(settings=common | leader) as first,
        private_engine(settings=common | {"node.name": "second", "node.roles": ["data"]}) as second,
    ):
        yield first, second


class Snapshots:
    """A repository of its own, in a folder under the engine's path.repo."""

    def __init__(self, client: Elasticsearch, folder: str) -> None:
        self._client, self._name = client, f"backups-{secrets.token_hex(3)}"
        body = {"type": "fs", "settings": {"location": folder}}
        client.snapshot.create_repository(name=self._name, body=body)

    def take(self, index: str) -> str:
        name = secrets.token_hex(4)
        self._client.snapshot.create(
            repository=self._name,
            snapshot=name,
            indices=index,
            include_global_state=False,
            wait_for_completion=True,
        )
        return name

    def restore_over(self, snapshot: str, index: str) -> None:
        self._client.indices.close(index=index)
        self._client.snapshot.restore(
            repository=self._name, snapshot=snapshot, wait_for_completion=True
        )

    def restore_beside(self, snapshot: str, name: str) -> None:
        self._client.snapshot.restore(
            repository=self._name,
            snapshot=snapshot,
            rename_pattern=".+",
            rename_replacement=name,
            wait_for_completion=True,
        )

    def close(self) -> None:
        self._client.snapshot.delete_repository(name=self._name)


def shrink(client: Elasticsearch, index: str, name: str) -> None:
    """Into one writable shard. The old index is left read-only."""
    node = min(found["name"] for found in client.nodes.info()["nodes"].values())
    gathered = {"index.routing.allocation.require._name": node, "index.blocks.write": True}
    client.indices.put_settings(index=index, settings=gathered | {"index.number_of_replicas": 0})
    client.cluster.health(index=index, wait_for_status="green", wait_for_no_relocating_shards=True)
    freed = dict.fromkeys(gathered) | {"index.number_of_shards": 1}
    client.indices.shrink(index=index, target=name, settings=freed)
    client.cluster.health(index=name, wait_for_status="yellow", wait_for_active_shards=1)
