"""Distil spaCy's English tags into indexer/text/english_word_classes.safetensors.

    python recipes/word_classes.py FILE...

Needs spaCy and its en_core_web_sm model. Prints agreement with spaCy on held-out text.
"""

import gzip
import json
import sys

import numpy as np
import spacy
import torch
from safetensors.numpy import save_file
from torch import nn

from indexer.arrays import Array
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.text.english_vocabulary import WEIGHTS
from indexer.text.tokens import ENDINGS, Shape, WordClass
from indexer.text.word_classes import SHAPES, WINDOW, network_inputs, windows

DOCUMENTS_A_FILE = 2500
WIDTH = 12
CLASSES = {"NOUN": WordClass.NOUN, "PROPN": WordClass.NAME, "ADJ": WordClass.ADJECTIVE}


def read_bodies(path: str) -> list[str]:
    with gzip.open(path, "rt") as lines:
        return [json.loads(line)["body"] for line in lines]


def batch_of(bodies: list[str]) -> TokenBatch:
    return TokenBatch([Document.from_text(body) for body in bodies], "en")


def teacher_classes(tokens: TokenBatch) -> Array:
    """The class of spaCy's token under each of our tokens' last character."""
    by_character = np.zeros(len(tokens.text) + 1, np.int8)
    english = spacy.load("en_core_web_sm", disable=["ner", "lemmatizer"])
    parsed = english.pipe((clean.text for clean in tokens.cleaned), batch_size=32)
    for start, document in zip(tokens.passage_starts, parsed, strict=False):
        for word in document:
            modifies = word.dep_ in ("amod", "compound", "nmod") and word.pos_ != "NUM"
            found = CLASSES.get(word.pos_, WordClass.ADJECTIVE if modifies else WordClass.OTHER)
            by_character[start + word.idx : start + word.idx + len(word)] = found
    return by_character[tokens.end - 1]


def vocabulary(bodies: list[str]) -> tuple[Array, Array]:
    """Frequent words, and whether each is usually in lower case within a sentence."""
    seen, is_lower = [], []
    for start in range(0, len(bodies), 1000):
        tokens = batch_of(bodies[start : start + 1000])
        seen.append(tokens.records["word"][~tokens.may_be_capitalised])
        is_lower.append(tokens.shape[~tokens.may_be_capitalised] == Shape.LOWER)
    words, index, counts = np.unique(np.concatenate(seen), return_inverse=True, return_counts=True)
    is_common = np.bincount(index, np.concatenate(is_lower)) > 0.35 * counts
    return words[counts >= 12], np.append(is_common[counts >= 12], False)


def main(paths: list[str]) -> None:
    torch.manual_seed(0)
    files = [read_bodies(path) for path in paths]
    words, is_common = vocabulary([body for bodies in files for body in bodies])
    tokens = batch_of([body for bodies in files for body in bodies[:DOCUMENTS_A_FILE]])
    at, around = windows(tokens)
    truth = torch.from_numpy(teacher_classes(tokens)[at]).long()
    inputs = torch.from_numpy(np.column_stack(network_inputs(tokens, words)).astype(np.int64))
    inputs[:, 0] %= len(words) + 1
    tables = nn.ModuleList(nn.Embedding(n, WIDTH) for n in (len(words) + 1, ENDINGS, SHAPES))
    for table in tables.parameters():
        nn.init.zeros_(table)
    layers = nn.Sequential(nn.Linear(WINDOW * WIDTH, 32), nn.ReLU(), nn.Linear(32, len(WordClass)))

    def predict(rows: torch.Tensor, noise: float) -> torch.Tensor:
        ids = inputs[around[rows]]
        ids[..., 0].masked_fill_(torch.rand(ids.shape[:2]) < noise, len(words))
        ids[torch.rand(len(ids)) < noise, :, 2] = len(Shape)
        return layers(sum(table(ids[..., n]) for n, table in enumerate(tables)).flatten(1))

    order = torch.randperm(len(at))
    held_out, steps = order[:50_000], order[50_000:].repeat(4).split(1024)
    optimiser = torch.optim.AdamW([*tables.parameters(), *layers.parameters()], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, len(steps), pct_start=0.05)
    for rows in steps:
        optimiser.zero_grad()
        nn.functional.cross_entropy(predict(rows, 0.08), truth[rows]).backward()
        optimiser.step()
        schedule.step()
    print("agreement:", (predict(held_out, 0).argmax(1) == truth[held_out]).float().mean().item())
    tensors = dict(zip(("word", "ending", "shape"), tables.parameters(), strict=True))
    for name, layer in ("hidden", layers[0]), ("output", layers[2]):
        tensors |= {name: layer.weight.T, f"{name}_bias": layer.bias}
    arrays = {name: t.detach().half().contiguous().numpy() for name, t in tensors.items()}
    save_file(arrays | {"words": words, "is_common": is_common}, WEIGHTS)


if __name__ == "__main__":
    main(sys.argv[1:])
