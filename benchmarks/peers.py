"""The peers, each as a function from texts to keyphrases, and as a process to be timed.

python -m benchmarks.peers SETTING LANGUAGE < texts.jsonl
"""

import json
import sys
from collections.abc import Callable

Extractor = Callable[[list[str]], list[list[str]]]
SETTINGS = {
    "YAKE": ["yake-2", "yake-3"],
    "rapid-textrank": ["textrank-PositionRank", "textrank-SingleRank"],
    "KeyBERT": ["keybert-MiniLM"],
}
_TOP = 10


def extractor(setting: str, language: str) -> Extractor:
    name, _, variant = setting.partition("-")
    extract = {"yake": _yake, "textrank": _textrank, "keybert": _keybert}[name](variant, language)
    if language != "ja":
        return extract
    import fugashi
    import ipadic

    segment = fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -Owakati").parse
    return lambda texts: extract([segment(text) for text in texts])


def _yake(longest: str, language: str) -> Extractor:
    import yake

    found = yake.KeywordExtractor(lan=language, n=int(longest), top=_TOP).extract_keywords
    return lambda texts: [[phrase for phrase, _ in found(text)] for text in texts]


def _textrank(method: str, language: str) -> Extractor:
    import rapid_textrank

    found = getattr(rapid_textrank, method)(top_n=_TOP, language=language).extract_keywords
    return lambda texts: [[phrase.text for phrase in found(text).phrases] for text in texts]


def _keybert(_: str, __: str) -> Extractor:
    import re

    import spacy
    from keybert import KeyBERT
    from sklearn.feature_extraction.text import CountVectorizer

    model = KeyBERT("sentence-transformers/all-MiniLM-L6-v2")
    english = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])

    def noun_phrases(text: str) -> list[str]:
        words = english(text)
        tags = "".join(word.tag_[:1] or " " for word in words)
        return [words[slice(*match.span())].text.lower() for match in re.finditer("J*N+", tags)]

    def extract(texts: list[str]) -> list[list[str]]:
        # A padding text keeps the result's shape the same for a batch of one.
        candidates = {text: noun_phrases(text) for text in [*texts, "a text"]}
        vectorizer = CountVectorizer(analyzer=candidates.__getitem__)
        found = model.extract_keywords([*texts, "a text"], vectorizer=vectorizer, top_n=_TOP)
        return [[phrase for phrase, _ in phrases] for phrases in found[:-1]]

    return extract


if __name__ == "__main__":
    for phrases in extractor(*sys.argv[1:])([json.loads(line) for line in sys.stdin]):
        print(json.dumps({"keyphrases": phrases}))
