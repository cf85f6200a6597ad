"""A proxy in front of the real engine, to see our requests or play another engine's replies."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, replace
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3


@dataclass(frozen=True)
class Exchange:
    method: str
    path: str
    headers: Message
    body: bytes
    reply_bytes: int


@contextmanager
def proxy(servers, answer, tls=None):
    """answer(path, body) gives (status, reply) in the engine's place, or None."""
    upstream, seen = urllib3.PoolManager(ca_certs=servers.ca_cert), []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            if canned := answer(self.path, body):
                status, data = canned[0], json.dumps(canned[1]).encode()
            else:
                headers = {k: v for k, v in self.headers.items() if k.lower() != "host"}
                real = upstream.request(
                    self.command, servers.url + self.path, body=body or None, headers=headers
                )
                status, data = real.status, real.data
            seen.append(Exchange(self.command, self.path, self.headers, body, len(data)))
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("x-elastic-product", "Elasticsearch")
            self.end_headers()
            self.wfile.write(data)

        do_GET = do_POST = do_PUT = do_HEAD = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield (
                replace(servers, url=f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"),
                seen,
            )
        finally:
            server.shutdown()


def elasticsearch(version, reply=None):
    return lambda path, _: (200, {"version": {"number": version}}) if path == "/" else reply
