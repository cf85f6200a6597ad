import json

from indexer import Tagger
from indexer.engine.store.boilerplate import load_boilerplate
from indexer.engine.store.state import SUMMARY
from indexer.text.document import Document
from tests.tickets import NOTICE, ticket

ENGLISH = "--language", "en"


def signed(number, **more):
    plain = ticket(number)
    return plain | {"body": f"{plain['body']} {NOTICE}"} | more


def mentions_notice(source):
    return any(
        word in tag.lower()
        for tag in source["keyphrases"] + source["keyword_facets"]
        for word in ("confidential", "recipient")
    )


def summary(system, index, *flags):
    return json.loads(system.run("summary", index, "--json", *flags).stdout)


def test_a_backfill_does_each_document_once_and_gives_what_files_give(system):
    documents = {str(n): signed(n, tenant="a") for n in range(10)}
    documents |= {str(n): ticket(n) | {"tenant": "b"} for n in range(10, 20)}
    documents["rare"] = signed(20, tenant="b")
    index = system.enrol(system.create(documents), *ENGLISH, "--scope-field", "tenant")

    sources = system.sources(index)
    assert [id for id, source in sources.items() if mentions_notice(source)] == ["rare"]
    assert set(system.versions(index).values()) == {2}
    assert system.status(index).totals["analysed"] == len(documents)
    tagger = Tagger(method="fast", language="en", scope_field="tenant")
    for tagged in tagger.tag_many({"id": id, **source} for id, source in documents.items()):
        assert {tag.lower() for tag in tagged.keyphrases} == {
            tag.lower() for tag in sources[tagged.id]["keyphrases"]
        }

    wording = {"text": NOTICE.rstrip("."), "documents": 10}
    assert summary(system, index, "--scope", "a")["boilerplate"] == [wording]
    assert summary(system, index, "--scope", "b")["boilerplate"] == []
    assert wording["text"] in system.run("summary", index, "--scope", "a").stdout
    new = Document.from_record("", signed(99, tenant="a"), ("title", "body"), None, "tenant")
    (tagged,) = system.corpus(index).tag([new], [""])
    assert not mentions_notice({"keyphrases": tagged.keyphrases, "keyword_facets": []})


def test_only_its_holders_are_done_again_as_boilerplate_comes_and_goes(system):
    plain = {str(n): ticket(n) for n in range(30)}
    index = system.enrol(system.create(plain | {"first": signed(30)}), *ENGLISH)
    assert mentions_notice(system.source(index, "first"))

    def analysed_by_a_rebuild():
        system.wait(index)
        before = system.status(index).totals["analysed"]
        system.run("rebuild", index)
        system.wait(index)
        return system.status(index).totals["analysed"] - before

    later = {f"later{n}": signed(n) for n in range(40, 45)}
    system.write(index, later)
    assert analysed_by_a_rebuild() == 6
    assert not any(map(mentions_notice, system.sources(index).values()))
    versions = system.versions(index)
    assert {versions[id] for id in plain} == {2}
    assert analysed_by_a_rebuild() == 0
    assert system.versions(index) == versions

    for id in later:
        system.client.delete(index=index, id=id, refresh=True)
    assert analysed_by_a_rebuild() == 1
    assert mentions_notice(system.source(index, "first"))
    enrolment = system.state.enrolment(index)
    assert not load_boilerplate(system.state.blobs, enrolment.boilerplate).scopes
    assert not any(kept.boilerplate for kept in system.state.find(SUMMARY, owner=enrolment.token))
