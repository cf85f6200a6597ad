"""A term record: all that we keep about one document, and how it is laid out in the engine."""

import base64
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from indexer import exact_json
from indexer.arrays import Array
from indexer.corpus.analysis import PROPOSAL, Analysis, Generated
from indexer.corpus.vectors import leading_keys
from indexer.engine.client.dialect import Json
from indexer.engine.store import upgrades
from indexer.engine.store.addresses import Address
from indexer.engine.store.digests import digest
from indexer.engine.store.tags import phrases_in
from indexer.formats import Format
from indexer.tagging.results import Keyphrase, TaggedDocument
from indexer.text.keys import concept_key

_SAMPLE_DIGITS = 13
SAMPLE_RANGE = 16**_SAMPLE_DIGITS
UNRANKED = -1
_SEARCHABLE_TERMS = 150


@dataclass(frozen=True)
class Record:
    """A document's analysis and ranked phrases, and what has become of its tags."""

    address: Address
    seq_no: int | None = None
    fingerprint: str = ""
    scope: str = ""
    analysis: Analysis | None = None
    ranked: TaggedDocument | None = None
    ranked_with: int = UNRANKED  # the generation of the statistics behind ranked
    failure: str | None = None
    gave_up: bool = False  # it crashed or stalled a healthy worker, at this seq_no
    written: tuple[str, ...] = ()  # digests of the last values that we wrote, latest first
    edits: dict[str, Any] = field(default_factory=dict)  # people's own values, by field
    boilerplate: str = ""  # a digest of what the analysis left out of the text, if anything
    version: Json | None = None  # for a conditional write; None if it is not stored yet

    @property
    def text_read(self) -> tuple[str, str]:
        """Two records for which this is the same have the same analysis."""
        return self.fingerprint, self.boilerplate

    @property
    def sample(self) -> int:
        """Its place in an order that is as good as random. A sample is the first so many."""
        return int(self.address.record_id[:_SAMPLE_DIGITS], 16)


@dataclass(frozen=True)
class _StoredRecord:
    """A record's fields in the term index. A read may ask for only some of them."""

    address: Address
    sample: int = 0
    seq_no: int | None = None
    fingerprint: str = ""
    language: str | None = None
    scope: str = ""
    boilerplate: str = ""
    pool: str | None = None
    labelled: bool = False
    analysis: str | None = None
    ranked: str | None = None
    ranked_with: int = UNRANKED
    was_cut: bool = False
    failure: str | None = None
    gave_up: bool = False
    written: tuple[str, ...] = ()
    edits: dict[str, Any] = field(default_factory=dict)


_FORMAT = Format("a term record", upgrades.TERM_RECORD_VERSION, _StoredRecord, upgrades.TERM_RECORD)


def decode_record(source: Json, version: Json | None = None) -> Record:
    stored = _FORMAT.load({k: v for k, v in source.items() if k != "format"}, source.get("format"))
    return Record(
        address=stored.address,
        seq_no=stored.seq_no,
        fingerprint=stored.fingerprint,
        scope=stored.scope,
        boilerplate=stored.boilerplate,
        analysis=decode_analysis(stored.analysis) if stored.analysis else None,
        ranked=_decode_ranked(stored),
        ranked_with=stored.ranked_with,
        failure=stored.failure,
        gave_up=stored.gave_up,
        written=stored.written,
        edits=stored.edits,
        version=version,
    )


def encode_record(record: Record, with_terms: bool, with_dense: bool) -> Json:
    """The stored fields, and those that are only searched: terms, dense and phrases."""
    analysis, ranked = record.analysis, record.ranked
    stored = _StoredRecord(
        address=record.address,
        sample=record.sample,
        seq_no=record.seq_no,
        fingerprint=record.fingerprint,
        language=analysis.language if analysis else None,
        scope=record.scope,
        boilerplate=record.boilerplate,
        pool=pool_of(analysis) if analysis else None,
        labelled=bool(analysis and analysis.labels),
        analysis=_encode_analysis(analysis) if analysis else None,
        ranked=_encode_ranked(ranked) if ranked else None,
        ranked_with=record.ranked_with,
        was_cut=bool(ranked and ranked.was_cut),
        failure=record.failure,
        gave_up=record.gave_up,
        written=record.written,
        edits=record.edits,
    )
    source = {"format": _FORMAT.version, **_FORMAT.dump(stored)}
    if analysis and with_terms:
        source["terms"] = term_text(leading_keys(analysis.terms, _SEARCHABLE_TERMS))
    if analysis and analysis.generated and with_dense:
        source["dense"] = analysis.generated.dense.tolist()
    if ranked:
        edited = [phrase for value in record.edits.values() for phrase in phrases_in(value)]
        phrases = [*ranked.keyphrases, *edited]
        source["phrases"] = [concept_key(phrase, ranked.language) for phrase in phrases]
    return source


def pool_of(analysis: Analysis) -> str:
    """Documents are each other's neighbours only within a pool."""
    return pool_name(analysis.language, analysis.scope)


def pool_name(language: str, scope: str) -> str:
    return digest(language, scope, length=16)


def term_text(keys: Array) -> str:
    """Keys as words, so that no language needs an analyser in the engine."""
    return " ".join(map("{:x}".format, keys.tolist()))


def _encode_analysis(analysis: Analysis) -> str:
    """A line of JSON that ends with the arrays' sizes, and then the arrays."""
    arrays = [analysis.terms]
    if analysis.generated:
        arrays += [analysis.generated.proposals, analysis.generated.dense]
    labels, sizes = list(analysis.labels.items()), [array.nbytes for array in arrays]
    header = exact_json.dumps([analysis.address, analysis.language, analysis.scope, labels, sizes])
    packed = b"".join([header, b"\n", *(array.tobytes() for array in arrays)])
    return base64.b64encode(packed).decode()


def decode_analysis(text: str) -> Analysis:
    header, _, body = base64.b64decode(text + "==").partition(b"\n")  # doc values lose padding
    address, language, scope, labels, sizes = json.loads(header)
    terms, rest = body[: sizes[0]], body[sizes[0] :]
    generated = None
    if len(sizes) > 1:
        proposals, dense = rest[: sizes[1]], rest[sizes[1] :]
        generated = Generated(np.frombuffer(proposals, PROPOSAL), np.frombuffer(dense, np.int8))
    return Analysis(address, language, scope, np.frombuffer(terms, "<u8"), dict(labels), generated)


def _encode_ranked(ranked: TaggedDocument) -> str:
    """As one string, which costs the engine far less than as many values."""
    phrases = [(phrase.text, phrase.score, phrase.present) for phrase in ranked.details]
    return exact_json.dumps([phrases, ranked.acronyms]).decode()


def _decode_ranked(stored: _StoredRecord) -> TaggedDocument | None:
    if not stored.ranked or not stored.language:
        return None
    phrases, acronyms = json.loads(stored.ranked)
    details = [Keyphrase(*phrase) for phrase in phrases]
    return TaggedDocument("", stored.language, details, stored.was_cut, acronyms)
