"""Elasticsearch's own behaviour, played by a proxy in front of the real engine."""

import inspect
import json
import re
import ssl
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme
import urllib3
from elasticsearch import Elasticsearch, SSLError, dsl

from benchmarks import synthetic
from indexer.engine.client import replies
from indexer.engine.client.dialect import Engine, connect
from indexer.engine.source.safety import UserIndex, index_hazard
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.sync.corpus import like_terms
from indexer.errors import EngineError
from indexer.training.generator import WIDTH
from tests.engine.conftest import System


@contextmanager
def proxy(servers, answer, tls=None):
    """answer(path, body) gives (status, reply) in the engine's place, or None."""
    upstream, seen = urllib3.PoolManager(ca_certs=servers.ca_cert), []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            seen.append(self.headers)
            if canned := answer(self.path, body):
                status, data = canned[0], json.dumps(canned[1]).encode()
            else:
                headers = {k: v for k, v in self.headers.items() if k.lower() != "host"}
                real = upstream.request(
                    self.command, servers.url + self.path, body=body or None, headers=headers
                )
                status, data = real.status, real.data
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


@pytest.mark.parametrize(
    ("version", "media_type"), [("8.19.0", "application/json"), ("9.5.2", "compatible-with=9")]
)
def test_media_types_and_credentials(servers, version, media_type):
    with proxy(servers, elasticsearch(version, (200, {"count": 1}))) as (connection, seen):
        assert replies.count(connect(replace(connection, api_key="a2V5")), "any") == 1
        assert seen[-1]["accept"].endswith(media_type)
        assert seen[-1]["content-type"].endswith(media_type)
        assert seen[-1]["authorization"] == "ApiKey a2V5"
        connect(replace(connection, api_key=None, password="pw"))
        assert seen[-1]["authorization"] == "Basic ZWxhc3RpYzpwdw=="


def test_an_old_server_is_refused(servers):
    with (
        proxy(servers, elasticsearch("7.17.0")) as (connection, _),
        pytest.raises(EngineError, match="too old"),
    ):
        connect(connection)


def test_tls_is_verified(servers, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with proxy(servers, elasticsearch("9.5.2"), context) as (connection, _):
        with pytest.raises(SSLError):
            connect(connection)
        assert (
            connect(replace(connection, ca_cert=str(tmp_path / "ca.pem"))).product
            == "elasticsearch"
        )


def test_missing_privileges_are_named(servers):
    reply = 200, {"has_all_requested": False, "index": {"docs": {"read": True, "index": False}}}
    with proxy(servers, elasticsearch("9.5.2", reply)) as (connection, _):
        assert connect(connection).missing_privileges({"docs": ["read", "index"]}) == [
            "index on docs"
        ]


def test_errors_show_no_secret(servers, kpindex):
    with proxy(servers, lambda *_: (401, {"error": "who?"})) as (connection, _):
        url = connection.url.replace("://", "://elastic:hunter2@")
        assert "refused the credentials" in kpindex("status", "x", "--url", url, status=2).stderr
    said = kpindex("status", "x", "--url", url, status=1).stderr
    assert "cannot reach" in said
    assert "hunter2" not in said


SHARD_FAILURE = {"total": 2, "failed": 1, "failures": [{"reason": {"type": "x", "reason": "y"}}]}
UNAVAILABLE = {"type": "no_shard_available_action_exception", "reason": "wait"}


def test_partial_replies_are_never_taken_as_whole(installation, servers):
    """Each kind of request first gets each documented bad reply; the tags must still all come."""
    rejected = {
        "status": 429,
        "error": {"type": "es_rejected_execution_exception", "reason": "full"},
    }
    bad = [
        ("_shards%3A", lambda _: {"timed_out": True, "hits": {"hits": []}}),
        ("_shards%3A", lambda _: {"_shards": SHARD_FAILURE, "hits": {"hits": []}}),
        ("_refresh", lambda _: {"_shards": SHARD_FAILURE}),
        ("_mget", lambda body: {"docs": [{"error": UNAVAILABLE}] * len(json.loads(body)["docs"])}),
        ("_msearch", lambda body: {"responses": [rejected] * (body.count(b"\n") // 2)}),
        ("_bulk", lambda body: {"items": [{"index": rejected}] * (body.count(b"\n") // 2)}),
    ]

    def answer(path, body):
        for at, (marker, reply) in enumerate(bad):
            if marker in path.replace(":", "%3A"):
                del bad[at]
                return 200, reply(body)
        return None

    with proxy(servers, answer) as (connection, _), installation(via=connection.url) as system:
        index = system.enrol(system.create(20), method="neighbours")
        assert (bad, system.status(index).tagged, system.status(index).failed) == ([], 20, 0)


def test_without_stats_the_index_is_scanned(installation, servers, kpindex):
    gone = 410, {"error": {"type": "api_not_available_exception", "reason": "serverless"}}
    with (
        proxy(servers, lambda path, _: gone if "/_stats" in path else None) as (connection, _),
        installation(via=connection.url) as system,
    ):
        index = system.create(10, shards=2)
        system.run("setup", index, "--method", "fast")
        system.eventually(lambda: system.status(index).tagged == 10)
        system.write(index, {"1": synthetic.english(1, "farming")})
        system.client.delete(index=index, id="2", refresh=True)
        env = replace(system.connection, url=connection.url).environment()
        kpindex("status", index, "--wait", 120, env=env)
        assert system.sources(index)["1"]["keyphrases"]
        assert "2" not in system.records(index)


def assert_known(node, family):
    """Every clause, and each of its parameters, is one that the generated classes declare."""
    for name, body in node.items():
        if name == "aggs":
            for inner in body.values():
                assert_known(inner, family)
            continue
        declared = inspect.signature(family.get_dsl_class(name).__init__).parameters
        if family is dsl.aggs.Agg and name == "filter":
            assert_known(body, dsl.query.Query)
        elif "_field" not in declared:  # else its one key is a field's name
            assert set(body) <= set(declared), name
        for key in set(body) & {
            "must",
            "should",
            "filter",
            "must_not",
            "query",
            "background_filter",
        }:
            for inner in body[key] if isinstance(body[key], list) else [body[key]]:
                if isinstance(inner, dict):
                    assert_known(inner, dsl.query.Query)


def test_every_search_fits_the_official_client(installation, servers):
    bodies = []

    def note(path, body):
        if re.search(r"/_m?search(\?|$)", path):
            bodies.extend(filter(None, map(json.loads, body.splitlines())))

    with proxy(servers, note) as (connection, _), installation(via=connection.url) as direct:
        system = System(replace(direct.connection, url=connection.url))
        flags = "--labels", "keywords", "--group-field", "topic", "--date-field", "year"
        index = system.enrol(system.create(40), *flags, "--scope-field", "topic", method="full")
        for arguments in [
            ["heat pump", "--facet", "solar panel", "--group", "energy", "--match", "any"],
            ["音声", "--scope", "energy"],
            ["--similar", "1"],
            ["--complete", "he"],
        ]:
            system.run("search", index, *arguments)
        system.run("status", index)
        system.run("remove", index, "--yes")
    assert len(bodies) > 50
    accepted = set(inspect.signature(Elasticsearch.search).parameters)
    for body in bodies:
        assert {{"_source": "source", "from": "from_"}.get(key, key) for key in body} <= accepted
        for key in set(body) & {"query", "post_filter"}:
            assert_known(body[key], dsl.query.Query)
        assert_known({"aggs": body.get("aggs", {})}, dsl.aggs.Agg)


def test_serverless_gets_no_shard_settings(servers):
    info = 200, {"version": {"number": "8.11.0", "build_flavor": "serverless"}}
    with proxy(servers, lambda *_: info) as (connection, _):
        settings = {"hidden": True, "number_of_shards": 1, "auto_expand_replicas": "0-1"}
        assert connect(connection).usable(settings) == {"hidden": True}


def test_knn_requests_fit_the_official_client():
    engine = Engine(None, "elasticsearch", "kpindex")
    filters = [{"term": {"pool": "p"}}]
    ours = engine.nearest("dense", [1, -2], 5, filters)
    knn = ours["knn"]
    assert dsl.Search().knn(**knn).to_dict() == ours
    _, field = engine.dense_mapping()
    assert dsl.DenseVector(**{k: v for k, v in field.items() if k != "type"}).to_dict() == field
    assert (
        field["dims"]
        == replace(engine, product="opensearch").dense_mapping()[1]["dimension"]
        == WIDTH
    )
    assert dsl.Q(like_terms("a b")).to_dict() == like_terms("a b")


@pytest.mark.parametrize(
    "setting",
    [
        {"index.disable_sequence_numbers": "true"},
        {"index.mapping.source.mode": "SYNTHETIC"},
        {"index.mode": "time_series"},
    ],
)
def test_settings_that_only_elasticsearch_has(setting):
    index, enrolment = UserIndex("docs", setting, {}, {}, False), Enrolment("docs", ("body",))
    assert "--into" in index_hazard(index, enrolment, "kpindex")
    assert index_hazard(index, replace(enrolment, into="copy"), "kpindex") is None
