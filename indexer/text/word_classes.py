"""Nouns, names and adjectives, for the notion of a whole noun phrase.

English has a small window network (recipes/word_classes.py); Japanese has MeCab's tags; in other
languages every word that may stand in a noun phrase counts as a noun.
"""

import numpy as np

from indexer.arrays import Array, find
from indexer.text.batch import TokenBatch
from indexer.text.english_vocabulary import english_weights
from indexer.text.roles import Role
from indexer.text.tokens import Kind, Shape, WordClass

WINDOW = 5
SHAPES = len(Shape) + 1


def network_inputs(tokens: TokenBatch, words: Array) -> tuple[Array, Array, Array]:
    """Rows of the word, ending and shape tables. An unknown word gets the last row."""
    is_uninformative = tokens.may_be_capitalised & (tokens.shape <= Shape.CAPITALISED)
    shape = np.where(is_uninformative, len(Shape), tokens.shape)
    return find(words, tokens.records["word"]), tokens.records["ending"], shape


def windows(tokens: TokenBatch) -> tuple[Array, Array]:
    """The content words, and the tokens around each; past its passage, the batch's separator."""
    at = np.flatnonzero(tokens.kind >= Kind.JOINT)
    around = np.maximum(at[:, None] + np.arange(WINDOW) - WINDOW // 2, 0) % len(tokens)
    around[tokens.passage[around] != tokens.passage[at, None]] = 0
    return at, around


class WordClasses:
    """The likely word class of each token of a batch.

    probability has a column for each WordClass; is_common marks usually lower-case words.
    """

    def __init__(self, tokens: TokenBatch, plain: bool = False) -> None:
        if plain or tokens.language.code != "en":
            as_nouns = np.where(tokens.kind >= Kind.PREFIX, WordClass.NOUN, WordClass.OTHER)
            known = as_nouns if plain else tokens.records["word_class"]
            self.probability = np.eye(len(WordClass), dtype=np.float32).take(known, axis=0)
            self.is_common = tokens.has(Role.COMMON)
            return
        weights = english_weights()
        word, ending, shape = network_inputs(tokens, weights["words"])
        vectors = weights["word"].take(word, axis=0) + weights["ending"].take(ending, axis=0)
        vectors += weights["shape"].take(shape, axis=0)
        at, around = windows(tokens)
        window = vectors.take(around.ravel(), axis=0).reshape(len(at), len(weights["hidden"]))
        hidden = np.maximum(window @ weights["hidden"] + weights["hidden_bias"], 0)
        odds = np.exp(np.minimum(hidden @ weights["output"] + weights["output_bias"], 30))
        self.probability = np.zeros((len(tokens), len(WordClass)), np.float32)
        self.probability[:, WordClass.OTHER] = 1
        self.probability[at] = odds / (odds @ np.ones((len(WordClass), 1), np.float32))
        self.is_common = weights["is_common"][word]
