"""The indices that hold an enrolment's tags, as searches and summaries read them."""

from functools import cached_property

from indexer.engine.client.dialect import Engine, Json
from indexer.engine.source.fields import exact_field
from indexer.engine.source.indices import UserIndex, View, user_indices
from indexer.engine.source.mapping import EXACT_FACETS, EXACT_KEYPHRASES, has_copied_mapping
from indexer.engine.store.enrolment import Enrolment
from indexer.errors import InputError

# Above any number of facets, so that counts are exact on several shards too.
_EXACT_SHARD_SIZE = 20_000


class TaggedIndex:
    """The source, or under --into our copy of it."""

    def __init__(self, engine: Engine, enrolment: Enrolment) -> None:
        self.engine, self.enrolment = engine, enrolment

    @cached_property
    def indices(self) -> list[UserIndex]:
        return user_indices(self.engine, self.enrolment.destination)

    @cached_property
    def view(self) -> View:
        enrolment = self.enrolment
        return View.of(self.engine, enrolment.destination, self.indices, enrolment.filters)

    @property
    def keyphrases_field(self) -> str:
        """Where the keyphrases can be matched whole and counted."""
        return self._exact_tags(self.enrolment.names.keyphrases, EXACT_KEYPHRASES)

    @property
    def facets_field(self) -> str:
        return self._exact_tags(self.enrolment.names.facets, EXACT_FACETS)

    def filters(self, scope: str | None) -> list[Json]:
        """For every search. A scope of None is all tenants; "" is the documents that have none."""
        field = self.enrolment.scope_field
        if not field or scope is None:
            return self.view.filters
        if not scope:
            return [*self.view.filters, {"bool": {"must_not": {"exists": {"field": field}}}}]
        tenants = scope.split("\x1f")
        return [*self.view.filters, *({"term": {self.exact(field): name}} for name in tenants)]

    def exact(self, field: str) -> str:
        return exact_field(self.indices, field)

    def counts(self, size: int, only: list[str] | None = None, field: str | None = None) -> Json:
        """An aggregation that counts the documents of each facet, or each value of field."""
        terms = {"field": field or self.facets_field, "size": size, "shard_size": _EXACT_SHARD_SIZE}
        return {"terms": terms | ({} if only is None else {"include": only})}

    def refresh(self) -> None:
        names = [index.name for index in self.indices if index.is_readable and not index.is_frozen]
        # By the enrolled name if we can, since a request has room for only so many.
        if names:
            is_all = len(names) == len(self.indices)
            wanted = self.enrolment.destination if is_all else names
            self.engine.client.indices.refresh(index=wanted, ignore_unavailable=True)

    def _exact_tags(self, name: str, alias: str) -> str:
        names = self.enrolment.names
        differ = any(has_copied_mapping(index, names) for index in self.indices)
        return f"{names.details}.{alias}" if differ else name


def counts_of(aggregation: Json | None) -> dict[str, int]:
    buckets = (aggregation or {}).get("buckets", [])
    return {str(b.get("key_as_string", b["key"])): b["doc_count"] for b in buckets}


def scope_name(enrolment: Enrolment, scope: str | None) -> str:
    """The name under which a tenant's keywords and summaries are kept."""
    if not enrolment.scope_field:
        return ""
    if scope is None:
        raise InputError(
            f"keywords are kept apart by {enrolment.scope_field}: name one with --scope"
        )
    return scope
