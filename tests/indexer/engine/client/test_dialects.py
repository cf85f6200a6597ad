"""Elasticsearch's own behaviour, played by a proxy in front of the real engine."""

import inspect
import json
import re
import ssl
from dataclasses import replace

import pytest
import trustme
from elasticsearch import Elasticsearch, SSLError, dsl

from benchmarks import synthetic
from indexer.engine.client.dialect import Engine, connect
from indexer.engine.client.reading import read_whole
from indexer.engine.client.transport import trusting
from indexer.engine.source.indices import View
from indexer.engine.sync.corpus import like_terms
from indexer.errors import EngineError
from indexer.training.generator import WIDTH
from tests.proxy import elasticsearch, proxy
from tests.system import System


@pytest.mark.parametrize(
    ("version", "media_type"), [("8.19.0", "application/json"), ("9.5.2", "compatible-with=9")]
)
def test_media_types_and_credentials(servers, version, media_type):
    with proxy(servers, elasticsearch(version, (200, {"count": 1}))) as (connection, seen):
        assert View(connect(replace(connection, api_key="a2V5")), ["any"], []).count() == 1
        assert seen[-1].headers["accept"].endswith(media_type)
        assert seen[-1].headers["content-type"].endswith(media_type)
        assert seen[-1].headers["authorization"] == "ApiKey a2V5"
        connect(replace(connection, api_key=None, password="pw"))
        assert seen[-1].headers["authorization"] == "Basic ZWxhc3RpYzpwdw=="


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


def test_a_ca_without_key_usage_is_accepted_where_python_is_strict(tmp_path, monkeypatch):
    trustme.CA().cert_pem.write_to_path(tmp_path / "ca.pem")
    create = ssl.create_default_context

    def as_from_python_3_13(**given):
        context = create(**given)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_from_python_3_13)
    context = trusting(str(tmp_path / "ca.pem"))
    assert not context.verify_flags & ssl.VERIFY_X509_STRICT
    assert (context.verify_mode, context.check_hostname) == (ssl.CERT_REQUIRED, True)


def test_a_key_that_may_not_ask_for_the_version_still_connects(servers):
    with proxy(servers, lambda *_: (403, {"error": "unauthorised"})) as (connection, _):
        assert connect(connection).product == "elasticsearch"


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


def test_knn_requests_fit_the_official_client():
    engine = Engine(None, None, "elasticsearch", "kpindex")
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


def test_vectors_are_asked_for_where_a_multi_get_leaves_them_out(servers):
    document = {"found": True, "_source": {"vector": [0.5]}}
    with proxy(servers, elasticsearch("9.5.2", (200, document))) as (connection, seen):
        engine = connect(connection)
        assert [*read_whole(engine, [{"_index": "docs", "_id": "1"}], has_vectors=True)] == [
            document
        ]
        assert seen[-1].path == "/docs/_doc/1?_source_exclude_vectors=false"
        assert engine.latest_copy(2) == "_shards:2"
