"""The bodies of a faceted search."""

import re
from dataclasses import dataclass
from typing import Literal

from indexer.engine.client.dialect import Json
from indexer.engine.source.fields import nested_parent
from indexer.engine.source.tagged import TaggedIndex
from indexer.text.cleaning import CJK

MOST_SELECTED = 50
_SHOWN_VALUES = 30


@dataclass(frozen=True)
class Selection:
    """What a reader asks for. as_tag is the text as a tag would show it."""

    text: str
    as_tag: str
    facets: list[str]
    match: Literal["all", "any"]
    groups: list[str]
    scope: str | None


def search_body(index: TaggedIndex, selection: Selection) -> Json:
    """Each aggregation's result is under "inner"."""
    group_field = index.enrolment.group_field and index.exact(index.enrolment.group_field)
    by_group: list[Json] = [{"terms": {group_field: selection.groups}}] if selection.groups else []
    # Filters that every count shares go in the query; the others must not narrow their own count.
    shared: list[Json] = []
    by_facet: list[Json] = []
    if selection.match == "all":
        shared = [{"term": {index.facets_field: facet}} for facet in selection.facets]
    elif selection.facets:
        by_facet = [{"terms": {index.facets_field: selection.facets}}]

    aggregations = {"facets": _under(by_group, index.counts(_SHOWN_VALUES))}
    if group_field:
        counted = {"terms": {"field": group_field, "size": _SHOWN_VALUES, "shard_size": 1000}}
        aggregations["groups"] = _under(by_facet, counted)
    if selection.text or selection.facets or selection.groups:
        aggregations["significant"] = _under(by_facet + by_group, _significant(index, selection))
    query = {
        "must": [_text_query(index, selection)] if selection.text else [],
        "filter": [*index.filters(selection.scope), *shared],
    }
    body: Json = {"query": {"bool": query}, "aggs": aggregations, "track_total_hits": True}
    if by_facet or by_group:
        body["post_filter"] = {"bool": {"filter": by_facet + by_group}}
    return body


def _text_query(index: TaggedIndex, selection: Selection) -> Json:
    """Only match queries, so the text has no syntax."""
    text, tag_words = selection.text, f"{index.enrolment.names.keyphrases}.text"
    if re.search(f"[{CJK}]", text):
        # The default analyser cuts Japanese into single characters, so their order must match.
        words = text.split()[:MOST_SELECTED]
        in_text = {"bool": {"must": [_anywhere(index, word, type="phrase") for word in words]}}
    else:
        in_text = _anywhere(index, text, type="cross_fields", operator="and")
    as_phrase = {"match_phrase": {tag_words: {"query": text, "boost": 2}}}
    as_tag = {"term": {index.keyphrases_field: {"value": selection.as_tag, "boost": 3}}}
    return {"bool": {"should": [in_text, as_phrase, as_tag]}}


def _anywhere(index: TaggedIndex, words: str, **how: str) -> Json:
    """The words in the text fields or the keyphrases."""

    def among(names: list[str]) -> Json:
        return {"multi_match": {"query": words, "fields": names, "lenient": True, **how}}

    plain, nested = [], []
    for name in *index.enrolment.fields, f"{index.enrolment.names.keyphrases}.text":
        if parent := nested_parent(index.indices, name):
            inside = {"path": parent, "query": among([name]), "ignore_unmapped": True}
            nested.append({"nested": inside})
        else:
            plain.append(name)
    return {"bool": {"should": [among(plain), *nested]}}


def _significant(index: TaggedIndex, selection: Selection) -> Json:
    terms: Json = {"field": index.facets_field, "size": 10, "min_doc_count": 2}
    if selection.facets:
        terms["exclude"] = selection.facets
    if filters := index.filters(selection.scope):
        terms["background_filter"] = {"bool": {"filter": filters}}
    return {"sampler": {"shard_size": 500}, "aggs": {"keywords": {"significant_terms": terms}}}


def _under(filters: list[Json], aggregation: Json) -> Json:
    return {"filter": {"bool": {"filter": filters}}, "aggs": {"inner": aggregation}}
