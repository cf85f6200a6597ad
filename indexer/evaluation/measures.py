"""Measures as the keyphrase literature defines them, independent of our own keys."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import Stemmer

from indexer.arrays import Array
from indexer.text.cleaning import CJK
from indexer.text.document import Document

_UNIT = re.compile(rf"[{CJK}]|(?:(?![{CJK}])[^\W_])+[+#]*")
_porter = lru_cache(200_000)(Stemmer.Stemmer("porter").stemWord)
_RESAMPLES = 1000
ORACLE_CANDIDATES = 20


def normal_form(text: str) -> str:
    """Porter stems, or single CJK characters, with a space on either side of each."""
    units = _UNIT.findall(unicodedata.normalize("NFKC", text).lower())
    return f" {' '.join(map(_porter, units))} " if units else ""


def distinct_forms(phrases: Iterable[str]) -> list[str]:
    return [form for form in dict.fromkeys(map(normal_form, phrases)) if form]


def document_measures(document: Document, predicted: Sequence[str]) -> dict[str, float]:
    """How well the predicted phrases match the document's labels.

    Precision divides by k even if fewer phrases were given. Undefined measures are left out.
    """
    gold = set(distinct_forms(document.labels))
    ranked = distinct_forms(predicted)
    if not gold:
        return {}
    text = "|".join(normal_form(passage.text) for passage in document.passages)

    def hits(wanted: set[str], among: list[str], k: int) -> int:
        return sum(form in wanted for form in among[:k])

    measures = {f"P@{k}": hits(gold, ranked, k) / k for k in (1, 5, 10)}
    measures |= {f"F1@{k}": 2 * hits(gold, ranked, k) / (k + len(gold)) for k in (5, 10)}
    measures["oracle F1@5"] = 2 * min(5, hits(gold, ranked, ORACLE_CANDIDATES)) / (5 + len(gold))
    if present := {form for form in gold if form in text}:
        found = hits(present, [form for form in ranked if form in text], 5)
        measures["present F1@5"] = 2 * found / (5 + len(present))
    if absent := gold - present:
        unseen = [form for form in ranked if form not in text]
        measures |= {f"absent R@{k}": hits(absent, unseen, k) / len(absent) for k in (5, 10)}
    return measures


def corpus_measures(documents: Iterable[Document], keywords: Iterable[str]) -> dict[str, float]:
    """The measures of Kaneda et al. Recall weighs a keyword by the documents that carry it."""
    carriers = Counter(form for document in documents for form in distinct_forms(document.labels))
    weights = np.array([carriers[form] for form in distinct_forms(keywords)] or [0])
    precision = np.cumsum(weights > 0) / np.arange(1, len(weights) + 1)
    recall = np.cumsum(weights) / carriers.total()
    levels = [precision[recall >= level / 10].max(initial=0) for level in range(11)]
    return {
        "breakeven": float(np.minimum(precision, recall).max()),
        "11-point precision": float(np.mean(levels)),
        "mass@100": float(weights[:100].sum() / sum(n for _, n in carriers.most_common(100))),
    }


def bootstrap_interval(values: Array) -> tuple[float, float]:
    """A 95% confidence interval for the mean of the values."""
    random = np.random.default_rng(0)
    means = [random.choice(values, len(values)).mean() for _ in range(_RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)
