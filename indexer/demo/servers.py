"""A private OpenSearch and Redis on loopback, from conda-forge."""

import asyncio
import json
import os
import pwd
import secrets
import shutil
import socket
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from indexer.errors import KpindexError
from indexer.processes import Child

_PACKAGES = ["opensearch 3.5.*", "redis-server"]
_START_SECONDS = 240


def install_servers() -> Path:
    """Once a machine. OpenSearch will not run as root, so root's copy is where others can read."""
    default = "/var/cache/kpindex" if os.geteuid() == 0 else platformdirs.user_cache_dir("kpindex")
    cache = Path(os.environ.get("KPINDEX_CACHE", default)).absolute()
    if " " in str(cache):
        raise KpindexError(
            f"OpenSearch cannot start from {cache}: set KPINDEX_CACHE, without spaces"
        )
    prefix = cache / "servers"
    umask = os.umask(0o022)
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "servers.lock"):
            if not (prefix / "complete").exists():
                print(f"Installing OpenSearch and Redis in {cache} (350 MB, once)", file=sys.stderr)
                asyncio.run(_install(prefix, cache / "packages"))
                (prefix / "complete").touch()
    finally:
        os.umask(umask)
    return prefix


async def _install(prefix: Path, downloads: Path) -> None:
    import rattler

    try:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], _PACKAGES, virtual_packages=machine)
        await rattler.install(records, prefix, downloads, show_progress=sys.stderr.isatty())
    except Exception as error:  # rattler's errors share no base class
        raise KpindexError(f"could not install the servers from conda-forge: {error}") from error


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@dataclass(frozen=True)
class Server:
    """A running private server."""

    url: str
    port: int
    child: Child
    log: Path

    def wait(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self.child.is_running and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.1)
        raise KpindexError(f"a private server did not start: {self.log.read_text()[-1500:]}")


@contextmanager
def private_redis() -> Iterator[Server]:
    prefix, port, password = install_servers(), free_port(), secrets.token_hex(16)
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kpindex-redis-")))
        settings = f'bind 127.0.0.1\nport {port}\nsave ""\nrequirepass {password}\n'
        (home / "redis.conf").write_text(settings)
        command = [str(prefix / "bin/redis-server"), "redis.conf"]
        yield _start(stack, f"redis://:{password}@127.0.0.1:{port}/0", port, command, home)


@contextmanager
def private_engine(
    heap: str = "1g", settings: Mapping[str, object] | None = None, data: Path | None = None
) -> Iterator[Server]:
    """settings override the node's own. data is a folder that an earlier node left."""
    prefix, port = install_servers(), free_port()
    installed = prefix / "libexec/opensearch"
    with ExitStack() as stack:
        # Not TMPDIR, which may hold a space or be closed to the engine's user.
        folder = tempfile.TemporaryDirectory(prefix="kpindex-engine-", dir="/tmp")
        home = Path(stack.enter_context(folder))
        for name in "bin", "lib", "modules", "agent":
            (home / name).symlink_to(installed / name)
        for name in "config", "data", "logs", "tmp", "plugins", "extensions":
            (home / name).mkdir()
        for name in "jvm.options", "log4j2.properties", "fips_java.security":
            shutil.copy(installed / "config" / name, home / "config")
        if data:
            shutil.copytree(data, home / "data", dirs_exist_ok=True)
        defaults = {
            "discovery.type": "single-node",
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "cluster.routing.allocation.disk.threshold_enabled": False,
        }
        # JSON is also YAML.
        (home / "config/opensearch.yml").write_text(json.dumps({**defaults, **(settings or {})}))
        options: dict[str, Any] = {
            "env": {
                "PATH": os.defpath,
                "OPENSEARCH_HOME": str(home),
                "OPENSEARCH_PATH_CONF": str(home / "config"),
                "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
                "OPENSEARCH_TMPDIR": str(home / "tmp"),
                "OPENSEARCH_JAVA_OPTS": f"-Xms{heap} -Xmx{heap}",
            }
        }
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in home, *home.iterdir(), *home.glob("config/*"), *home.glob("data/**/*"):
                os.lchown(path, nobody.pw_uid, nobody.pw_gid)
        command = [str(home / "bin/opensearch")]
        yield _start(stack, f"http://127.0.0.1:{port}", port, command, home, **options)


def _start(
    stack: ExitStack, url: str, port: int, command: list[str], home: Path, **options: Any
) -> Server:
    log = stack.enter_context((home / "output.log").open("ab"))
    child = Child(command, cwd=home, stdout=log, stderr=log, **options)
    stack.callback(child.kill)
    server = Server(url, port, child, home / "output.log")
    server.wait()
    return server
