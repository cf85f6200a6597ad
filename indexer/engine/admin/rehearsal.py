"""The life of one enrolment in a scratch index, through the product's own calls and no broker."""

from functools import reduce

from indexer import exact_json
from indexer.engine.admin import preflight, setup
from indexer.engine.admin.curation import add_rules
from indexer.engine.admin.removal import remove
from indexer.engine.admin.status import read_status
from indexer.engine.client import replies
from indexer.engine.client.dialect import Json
from indexer.engine.client.reading import read_whole
from indexer.engine.rebuild.steps import measure
from indexer.engine.search.searcher import Searcher
from indexer.engine.source.changes import every_address, latest_changes, read_changes
from indexer.engine.source.checkpoints import read_checkpoints
from indexer.engine.source.indices import View
from indexer.engine.source.inspection import inspect
from indexer.engine.source.sampling import sample_documents
from indexer.engine.source.tagged import TaggedIndex
from indexer.engine.store.addresses import Address, Sighting, Span
from indexer.engine.store.enrolment import Enrolment
from indexer.engine.store.jobs import BOILERPLATE_STEPS, REBUILD_STEPS, Plan, Rebuild, Step
from indexer.engine.store.lease import Lease
from indexer.engine.store.state import State
from indexer.engine.store.term_index import TermIndex
from indexer.engine.sync.outcome import Outcome
from indexer.engine.tasks import Task, perform
from indexer.errors import EngineError
from indexer.tagging.output.curation import Rule

# A field that no mapping looks into, for a number that an update would respell.
UNMAPPED_FIELD = "kpindex_check"
_SUBJECTS = ("heat pump", "solar panel", "wind turbine")
_DOCUMENTS = 9
_BLOCKED = "winter"


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise EngineError(otherwise)


class Rehearsal:
    """Each public method is one stage, and relies on those before it. It raises if it fails."""

    def __init__(self, state: State, enrolment: Enrolment) -> None:
        self._state, self._engine, self._wanted = state, state.engine, enrolment
        self._source = enrolment.source
        self._sent = {str(number): self._document(number) for number in range(_DOCUMENTS)}
        self._sightings: list[Sighting] = []
        self._plan: Plan | None = None

    def load(self) -> None:
        operations = [[{"index": self._target(id)}, body] for id, body in self._sent.items()]
        replies.raise_unless(replies.bulk(self._engine, operations, refresh=True))
        # As the engine holds them, should a template have given the index a pipeline.
        self._sent = self._read(self._source)

    def enrol(self) -> None:
        setup.enrol(self._state, self._wanted, preflight.check(self._state, self._wanted))
        add_rules(self._state, self._source, [Rule.of("block", [[_BLOCKED]])])
        expect(Lease(self._state).hold(), "the lease could not be taken")

    def follow(self) -> None:
        engine, enrolment = self._engine, self._enrolment
        checkpoints = read_checkpoints(engine, [self._source])
        expect(checkpoints is not None, "_stats is refused, so the whole index would be scanned")
        found = inspect(engine, enrolment, checkpoints)
        expect(not found.problems, "; ".join(it.message for it in found.problems.values()))
        (index,) = found.sources
        view = View.of_index(engine, enrolment, index)
        scanned = list(every_address(view, index))
        self._sightings = [Sighting(address) for address in scanned]
        if index.has_sequence_numbers:
            self._sightings = []
            for shard, checkpoint in (checkpoints or {}).items():
                changes = read_changes(view, shard, Span(-1, checkpoint.latest), _DOCUMENTS)
                self._sightings += changes.sightings
                latest_changes(view, shard, checkpoint.latest, 1)
        counts = len(self._sightings), len(scanned), len(list(sample_documents(view, 99, ["none"])))
        expect(set(counts) == {_DOCUMENTS}, f"of {_DOCUMENTS} documents, we found {min(counts)}")

    def rebuild(self) -> None:
        self._perform(Step.ANALYSE)
        self._plan = measure(self._state, self._source, Rebuild(), follows_deletes=True).plan
        for step in *BOILERPLATE_STEPS, *REBUILD_STEPS:
            TermIndex(self._engine, self._enrolment).refresh()
            self._perform(step, self._plan)

    def write(self) -> None:
        written = self._perform(Step.WRITE).written
        TermIndex(self._engine, self._enrolment).refresh()
        TaggedIndex(self._engine, self._enrolment).refresh()
        status = read_status(self._state, self._source)
        expect(not status.failures, "; ".join({failure.reason for failure in status.failures}))
        expect(len(written) == status.tagged == _DOCUMENTS, f"only {status.tagged} were tagged")
        expect(not self._perform(Step.WRITE).written, "the same tags were written twice")
        self._expect_unharmed(self._enrolment.destination, ignoring=self._wanted.names)

    def search(self) -> None:
        self._perform(Step.SUMMARISE, self._plan)
        searcher, subject = Searcher(self._source, state=self._state), _SUBJECTS[0]
        results = searcher.search(subject, facets=[subject], size=20)
        expect(results.total and subject in results.facets, f"a search missed {subject!r}")
        expect(subject in searcher.complete(subject[:3]), "completion found nothing")
        expect(searcher.similar("0"), "no similar document was found")
        expect(searcher.keywords() and searcher.summaries(1)[0].keywords, "the summary is empty")
        expect(not searcher.search(facets=[_BLOCKED]).total, "curation was not applied")

    def sweep(self) -> None:
        replies.raise_unless(
            replies.bulk(self._engine, [[{"delete": self._target("0")}]], refresh=True)
        )
        del self._sent["0"]
        expect(self._perform(Step.SWEEP).swept == 1, "a deleted document's record was kept")

    def remove(self) -> None:
        remove(self._state, self._source, keep_tags=False)
        self._expect_unharmed(self._source)

    @property
    def _enrolment(self) -> Enrolment:
        return self._state.enrolment(self._source)

    def _perform(self, step: Step, plan: Plan | None = None) -> Outcome:
        task = Task(step, tuple(self._sightings), plan)
        outcome = perform(self._state, self._enrolment, task).outcome
        expect(not outcome.held, "; ".join(held.reason for held in outcome.held.values()))
        return outcome

    def _document(self, number: int) -> Json:
        subject = _SUBJECTS[number % len(_SUBJECTS)]
        text = f"The {subject} was tested in {_BLOCKED}. A good {subject} lasts {number + 2} years."
        price = exact_json.loads("19.90" if number % 2 else "19.5")
        nested = (_nested(field, text) for field in self._wanted.fields)
        return reduce(_merged, nested, {UNMAPPED_FIELD: {"price": price}})

    def _target(self, id: str, index: str | None = None) -> Json:
        return Address(self._source, "", id, routing=id).target(index)

    def _read(self, index: str) -> dict[str, Json]:
        targets = [self._target(id, index) for id in self._sent]
        found = map(replies.found, read_whole(self._engine, targets, has_vectors=True))
        return {document["_id"]: document["_source"] for document in found if document}

    def _expect_unharmed(self, index: str, ignoring: tuple[str, ...] = ()) -> None:
        theirs = {
            id: {name: value for name, value in source.items() if name not in ignoring}
            for id, source in self._read(index).items()
        }
        is_same = exact_json.dumps(theirs) == exact_json.dumps(self._sent)
        expect(is_same, "a document's own values were changed; do not enrol an index here")


def _nested(path: str, value: str) -> Json:
    name, _, rest = path.partition(".")
    return {name: _nested(rest, value) if rest else value}


def _merged(first: Json, second: Json) -> Json:
    shared = {name: _merged(first[name], second[name]) for name in first.keys() & second.keys()}
    return first | second | shared
