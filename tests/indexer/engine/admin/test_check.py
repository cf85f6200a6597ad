import json
import re
from dataclasses import replace

from tests.proxy import proxy
from tests.system import System


def findings(system, *arguments, status=0):
    printed = system.run("check", *arguments, "--json", status=status).stdout
    return {row["name"]: row for row in map(json.loads, printed.splitlines())}


def kinds_of(exchanges):
    """Each request's method and endpoint, and each kind of bulk action."""
    kinds = set()
    for exchange in exchanges:
        parts = exchange.path.partition("?")[0].split("/")
        kinds.add((exchange.method, *(part for part in parts if part.startswith("_"))))
        if "_bulk" in parts:
            kinds.update(
                re.findall(rb'(?m)^\{"(index|create|update|delete)":\{"_index"', exchange.body)
            )
    return kinds


def test_check_tries_every_kind_of_request_that_the_workers_make(installation, servers):
    with proxy(servers, lambda *_: None) as (connection, seen):
        with installation(via=connection.url) as direct:
            system = System(replace(direct.connection, url=connection.url))
            index = system.enrol(system.create(20), "--labels", "keywords")
            system.client.delete(index=index, id="1")
            system.run("rebuild", index)
            system.run("search", index, "heat pump")
            system.run("remove", index, "--yes")
        made = kinds_of(exchange for exchange in seen if "/_doc/1" not in exchange.path)
        seen.clear()
        assert {row["result"] for row in findings(system).values()} == {"pass"}
        assert made - kinds_of(seen) == set()
        assert system.our_indices() == []
    # Secured OpenSearch wants a privilege on every index for a call that names none.
    assert not [exchange.path for exchange in seen if exchange.path.startswith("/_alias/")]


def test_check_uses_an_indexs_mappings_and_leaves_it_alone(unattended):
    properties = {"post": {"properties": {"text": {"type": "text"}}}}
    mappings = {"dynamic": "strict", "_routing": {"required": True}, "properties": properties}
    index = unattended.create(0, mappings=mappings | {"_source": {"excludes": ["secret"]}})
    before = unattended.definition(index)
    found = findings(unattended, index, status=1)
    assert re.search(r"filters _source.*--into", found["in place: set up and curate"]["detail"])
    assert found["in place: follow changes"]["result"] == "not tried"
    assert {row["result"] for name, row in found.items() if "--into" in name} == {"pass"}
    assert (unattended.definition(index), unattended.our_indices()) == (before, [])


def test_a_refused_request_gives_its_cause_and_remedy(unattended, servers):
    refusal = 403, {"error": {"type": "security_exception", "reason": "no [cluster:monitor]"}}
    with proxy(servers, lambda path, _: refusal if "_tasks" in path else None) as (connection, _):
        found = findings(System(replace(unattended.connection, url=connection.url)), status=1)
    assert re.search("cluster:monitor.*the role in", found["in place: set up and curate"]["detail"])
    assert unattended.our_indices() == []
