"""The steps that bring an older model.json up to today's format. A step never changes."""

from indexer.formats import Json, Upgrade

# Format 1 did not name its features. Every model had these, in this order.
_SCORER_FEATURES_1 = (
    "count", "once", "count against the most", "length", "position", "relative position", "spread",
    "in title", "has title", "sentence", "longer phrase's share", "first word's count",
    "last word's count", "words' count", "words in title", "shorter phrase's count", "1 words",
    "2 words", "3 words", "words", "characters", "connectors", "joints", "stop words", "numbers",
    "weak words", "ends in a suffix", "shape upper", "shape mixed", "shape katakana", "word before",
    "punctuation before", "sentence end before", "connector before", "word after",
    "punctuation after", "sentence end after", "connector after", "joint after", "stands alone",
    "alone in title", "defines an acronym", "in brackets", "capitalised", "capital beside",
    "ends in a noun", "noun phrase", "opens a noun phrase", "closes a noun phrase",
    "whole noun phrase", "whole noun phrases", "longer noun phrases", "begins with an adjective",
    "name", "corpus size", "other documents", "in others' titles", "others' titles",
    "alone in others", "repeated in others", "longer phrase in others", "shorter phrase in others",
    "first word's idf", "last word's idf", "words in others' titles", "tf-idf", "has neighbours",
    "Eq. 2", "lexicon: seen", "lexicon: chosen", "lexicon: assigned", "lexicon: rate",
    "lexicon: longer phrase", "lexicon: shorter phrase", "lexicon: rivals",
    "lexicon: against the most", "lexicon: familiarity", "lexicon: begins", "lexicon: ends",
    "lexicon: first inside", "lexicon: last inside", "lexicon: inside", "lexicon: first word seen",
    "lexicon: last word seen", "lexicon: preceded", "lexicon: followed", "lexicon: inside before",
    "lexicon: inside after",
)  # fmt: skip
_SHORTLIST_FEATURES_1 = (
    "absent", "prior", "log decoder probability", "root decoder probability", "span logit",
    "vote share", "voters", "closest voter", "document: closest voter",
    "document: largest vote share", "scorer probability", "document: decoder probability",
    "document: absent decoder probability", "document: scorer confidence", "training: seen",
    "training: chosen", "training: assigned", "corpus: share of documents",
    "corpus: share of titles", "neighbours: similarity", "neighbours: decoder probability",
    "neighbours: span probability", "neighbours: vote share",
)  # fmt: skip
_LABEL_BLEND_FEATURES_1 = (
    "method's logit", "absent", "count", "in title", "voters", "vote share", "closest voter",
    "neighbours' weight", "assigned", "spelled in labelled documents", "assigned against spelled",
    "labelled documents",
)  # fmt: skip
_GENERATOR_TENSORS_1 = {
    "generator/spoken": "generator/output_vocabulary",
    "labels": "spellings",
    "precedents.idf": "sketches.idf",
    "precedents.keyword_counts": "sketches.label_counts",
    "precedents.keywords": "sketches.labels",
    "precedents.postings": "sketches.postings",
    "precedents.sketch_steps": "sketches.sketch_steps",
    "precedents.term_steps": "sketches.term_steps",
}


def _name_the_features(stored: Json) -> Json:
    """Format 2 names each part's features, and stores no id: that is computed from the folder."""
    upgraded = {name: value for name, value in stored.items() if name != "id"}
    upgraded["scorer_features"] = _SCORER_FEATURES_1
    if stored["language"] == "neutral":
        upgraded["label_blend_features"] = _LABEL_BLEND_FEATURES_1
    if "generator" in stored:
        generator = dict(stored["generator"])
        generator["output_vocabulary"] = generator.pop("spoken")
        upgraded["generator"] = generator
        upgraded["reranker_features"] = _SCORER_FEATURES_1 + _SHORTLIST_FEATURES_1
        upgraded["renamed_tensors"] = _GENERATOR_TENSORS_1
    return upgraded


# By the version that each step starts from.
UPGRADES: dict[int, Upgrade] = {1: _name_the_features}
