"""From a scope's tally to its display forms, corpus keywords and facets."""

from collections import Counter, defaultdict

from indexer.corpus.keywords import Tally
from indexer.engine.store.snapshot import ScopePart, Snapshot
from indexer.tagging.output.postprocessing import PostProcessor
from indexer.text.keys import concept_key

_MOST_DISPLAY_FORMS = 50_000
_LEAST_DOCUMENTS = 2
_STAYING_POWER = 1.5
_LISTED_KEYWORDS = 5000


def choose_facets(
    tally: Tally, previous: ScopePart, postprocessor: PostProcessor, size: int
) -> ScopePart:
    """A facet enters among a language's best size, and leaves only when well outside them."""
    forms = postprocessor.display_forms(tally, previous.display_forms)
    by_language = defaultdict(list)
    for keyword in postprocessor.keywords(tally, forms):
        by_language[keyword.language].append(keyword)
    facets, listed = [], []
    for keywords in by_language.values():
        listed += keywords[:_LISTED_KEYWORDS]
        shared = [keyword.keyword for keyword in keywords if keyword.documents >= _LEAST_DOCUMENTS]
        for rank, form in enumerate(shared):
            if rank < size * (_STAYING_POWER if form in previous.facet_set else 1):
                facets.append(form)
    kept = {*_commonest_forms(tally, forms), *facets}
    return ScopePart(
        display_forms={key: form for key, form in forms.items() if form in kept},
        keywords=sorted(listed, key=lambda keyword: -keyword.score),
        facets=list(dict.fromkeys(facets)),
    )


def _commonest_forms(tally: Tally, forms: dict[str, str]) -> list[str]:
    uses: Counter[str] = Counter()
    for (language, spelling), count in tally.documents.items():
        uses[forms[concept_key(spelling, language)]] += count
    shared = [form for form, count in uses.items() if count >= _LEAST_DOCUMENTS]
    return sorted(shared, key=lambda form: (-uses[form], form))[:_MOST_DISPLAY_FORMS]


def changed_keys(*sides: tuple[Snapshot, PostProcessor]) -> set[str]:
    """The concept keys whose display form, or whose being a facet, differs between snapshots."""
    changed = set()
    languages = {code for snapshot, _ in sides for code in snapshot.languages}
    scopes = {name for snapshot, _ in sides for name in snapshot.scopes}
    for language in languages:
        curations = [rules.curation(language) for _, rules in sides]
        curated = {key for curation in curations for key in (*curation.labels, *curation.blocked)}
        for scope in scopes:
            parts = [(snapshot.scope(scope), rules) for snapshot, rules in sides]
            for key in curated.union(*(part.display_forms for part, _ in parts)):
                looks = set()
                for part, rules in parts:
                    form = rules.display_form(key, language, part.display_forms)
                    looks.add((form, form in part.facet_set))
                if len(looks) > 1:
                    changed.add(key)
    return changed
