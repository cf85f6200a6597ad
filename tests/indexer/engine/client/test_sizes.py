import base64
import random
from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from benchmarks import synthetic
from indexer import Searcher
from indexer.engine.client.sizes import MOST_DOCUMENTS_A_READ, REQUEST_BYTES, ReadSize, in_parts
from tests.proxy import proxy
from tests.system import System


@given(st.lists(st.integers(0, 30)), st.integers(1, 40))
def test_parts_keep_every_item_in_order_and_stay_within_the_limit(sizes, limit):
    parts = list(in_parts(sizes, lambda size: size, limit))
    assert [size for part in parts for size in part] == sizes
    assert all(sum(part) <= limit or len(part) == 1 for part in parts)


@given(st.lists(st.integers(1, 10**8), min_size=1))
def test_a_read_never_asks_for_more_than_the_last_documents_allow(sizes):
    read = ReadSize()
    assert read.documents == 1
    for size in sizes:
        read.note(size)
        assert read.documents == 1 or read.documents * size <= REQUEST_BYTES
        assert read.documents <= MOST_DOCUMENTS_A_READ


def test_large_fields_are_never_fetched_in_bulk(installation, servers):
    attachment = base64.b64encode(random.Random(0).randbytes(1_500_000)).decode()
    documents = {str(n): synthetic.english(n) | {"file": attachment} for n in range(24)}
    with (
        proxy(servers, lambda *_: None) as (connection, seen),
        installation(via=connection.url) as direct,
    ):
        index = direct.create(0, mappings={"properties": {"file": {"type": "binary"}}})
        for id, document in documents.items():
            direct.write(index, {id: document})
        system = System(replace(direct.connection, url=connection.url))
        system.enrol(index)
        assert len(Searcher(index, state=system.state).search(size=24).hits) == 24
        system.run("remove", index, "--yes")
        assert direct.source(index, "23") == documents["23"]
    sizes = [max(len(exchange.body), exchange.reply_bytes) for exchange in seen]
    assert max(sizes) < 1.05 * REQUEST_BYTES
    # Each is read whole once to tag it, and once to take the tags out.
    assert sum(exchange.reply_bytes for exchange in seen) < 2.3 * 24 * len(attachment)
