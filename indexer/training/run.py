"""kpindex train: from labelled documents to a model folder."""

import hashlib
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from indexer.arrays import Array, find, group_bounds
from indexer.corpus.vectors import STORED_TERMS, term_vectors
from indexer.errors import InputError
from indexer.neural.networks import Networks
from indexer.neural.pieces import Pieces
from indexer.tagging import model as files
from indexer.tagging.candidates.training_neighbours import Precedents
from indexer.tagging.model import NEUTRAL, KnownPhrases, Model, write_model
from indexer.tagging.options import Options
from indexer.tagging.scoring.lexicon import Lexicon
from indexer.tagging.scoring.mlp import Mlp
from indexer.text.document import Document
from indexer.text.languages import detect_language
from indexer.training.corpora import staged_batches, varied
from indexer.training.examples import make_examples
from indexer.training.generator import WIDTH, fit_generator, learn_pieces, new_generator
from indexer.training.gold import labelled_batches, split
from indexer.training.lexicon import Spellings, count_lexicon
from indexer.training.mlp import fit_mlp
from indexer.training.pretrained import pretrained_embeddings
from indexer.training.reranker import RerankerExamples, fit_reranker
from indexer.training.scorer import Examples, joined, label_blend_examples, scorer_examples

LEAST_DOCUMENTS = 40
_FOLDS = 5
_SCORER_DOCUMENTS_A_FOLD = 9000
_EARLY_STOPPING_DOCUMENTS = 640
_LABEL_BLEND_BASE, _LABEL_BLEND_DOCUMENTS = 16_000, 6000
_RERANKERS = ("set", "tar-rank", "tar-high-rank")


@dataclass(frozen=True)
class Recipe:
    """base is a model to fine-tune. language may be "auto", or NEUTRAL for a scorer for any."""

    language: str = "auto"
    base: Model | None = None
    generator: bool = True
    encoder: str = "conv"
    epochs: int = 5
    embeddings: str | None = None
    noun_phrase_lean: float = 0


def by_language(documents: Sequence[Document], language: str) -> dict[str, list[Document]]:
    """The labelled documents, most frequent language first."""
    groups = defaultdict(list)
    for document in documents:
        if document.labels and document.passages:
            is_detected = language in ("auto", NEUTRAL)
            groups[detect_language(document) if is_detected else language].append(document)
    usable = [item for item in groups.items() if len(item[1]) >= LEAST_DOCUMENTS]
    if not usable:
        found = max(map(len, groups.values()), default=0)
        raise InputError(
            f"training needs {LEAST_DOCUMENTS} labelled documents in one language, and found "
            f"{found}: is --labels the field that holds their keywords?"
        )
    return dict(sorted(usable, key=lambda item: -len(item[1])))


def train(groups: dict[str, list[Document]], folder: Path, recipe: Recipe) -> Model:
    """Run again after an interruption, it goes on from the generator's last checkpoint."""
    torch.manual_seed(0)
    work = folder / "checkpoints"
    if recipe.language == NEUTRAL:
        model = _train_neutral(groups, folder, work)
    else:
        language, documents = next(iter(groups.items()))
        model = _train_language(documents, folder, work, replace(recipe, language=language))
    shutil.rmtree(work)
    return model


def _draft(work: Path, description: dict[str, Any]) -> Model:
    """A model whose parts are set as they are trained."""
    return write_model(work / "draft", description, {})


def _train_neutral(groups: dict[str, list[Document]], folder: Path, work: Path) -> Model:
    description = {"language": NEUTRAL, "documents": sum(map(len, groups.values()))}
    draft = _draft(work, description)
    draft.lexicon = Lexicon.empty()
    samples = {code: split(own)[0][: 2 * _SCORER_DOCUMENTS_A_FOLD] for code, own in groups.items()}
    examples = (
        found
        for code, own in samples.items()
        for found in scorer_examples(varied(own), code, draft)
    )
    scorer = fit_mlp("scorer", *joined(examples), (48, 24))
    arrays = scorer.to_arrays("scorer") | draft.lexicon.to_arrays()
    arrays |= _fit_label_blend(*next(iter(groups.items())), work).to_arrays("label_blend")
    return write_model(folder, description, {files.SCORER: arrays})


def _fit_label_blend(language: str, documents: list[Document], work: Path) -> Mlp:
    """People's labels matter most in a field that the model does not know. So the blend learns on
    the last documents given, over a scorer that has seen only the first."""
    half = len(documents) // 2
    known, new = documents[:half][:_LABEL_BLEND_BASE], documents[half:][-_LABEL_BLEND_DOCUMENTS:]
    base = _train_language(known, work / "base", work, Recipe(language, generator=False))
    return fit_mlp("label blend", *joined(label_blend_examples(new, language, base)), (16,))


def _train_language(documents: list[Document], folder: Path, work: Path, recipe: Recipe) -> Model:
    language, base = recipe.language, recipe.base
    if base and base.language not in (language, NEUTRAL):
        raise InputError(
            f"the base model is for {base.language}, but the documents are in {language}"
        )
    seen, held_out = split(documents)
    counted = len(documents) + (base.description["documents"] if base else 0)
    description: dict[str, Any] = {"language": language, "documents": counted}
    draft = _draft(work, description | ({"generator": {}} if recipe.generator else {}))
    if recipe.generator:
        draft.networks = _fit_generator(seen, held_out, work, recipe)

    # A document's features come from a lexicon that has not counted its own keywords.
    size = -(-len(documents) // _FOLDS)
    folds = [held_out, *(seen[start : start + size] for start in range(0, len(seen), size))]
    spellings = Spellings()
    counts = [count_lexicon(fold, language, spellings) for fold in tqdm(folds[1:], desc="lexicon")]
    # While the rerankers train, nothing may know the held-out documents' keywords.
    draft.phrases = KnownPhrases(_known_phrases(spellings, base))
    counts.insert(0, count_lexicon(held_out, language, spellings))
    counts.append(base.lexicon if base else Lexicon.empty())

    # A base model has met other kinds of document already.
    vary = list if base else varied

    def lexicon_without(fold: int) -> Lexicon:
        return Lexicon.total(counts[:fold] + counts[fold + 1 :]).pruned()

    def examples() -> Iterator[Examples]:
        for at, fold in enumerate(tqdm(folds, desc="features")):
            draft.lexicon = lexicon_without(at)
            yield from scorer_examples(vary(fold[:_SCORER_DOCUMENTS_A_FOLD]), language, draft)

    draft.scorer = fit_mlp("scorer", *joined(examples()), (64, 32), base.scorer if base else None)
    draft.lexicon = lexicon_without(0)
    if recipe.generator:
        draft.precedents = _precedents(seen, draft, base)
        _fit_rerankers(vary(held_out), draft)

    scorer = draft.scorer.to_arrays("scorer") | Lexicon.total(counts).pruned().to_arrays()
    contents: dict[str, dict[str, Array] | bytes] = {files.SCORER: scorer}
    if recipe.noun_phrase_lean:
        description["noun_phrase_lean"] = recipe.noun_phrase_lean
    if base:
        description["base"] = base.id
    if recipe.generator:
        draft.phrases = KnownPhrases(phrases := _known_phrases(spellings, base))
        phrases |= _precedents(documents, draft, base).to_arrays(draft.phrases.keys)
        description["generator"] = draft.networks.config
        contents[files.PHRASES], contents[files.NETWORKS] = phrases, draft.networks.arrays
        contents[files.PIECES] = draft.networks.pieces.model
    return write_model(folder, description, contents)


def _fit_generator(
    seen: list[Document], held_out: list[Document], work: Path, recipe: Recipe
) -> Networks:
    base = recipe.base.networks if recipe.base and recipe.base.has_generator else None
    _discard_other_run(work, seen, recipe)
    saved_pieces = work / files.PIECES
    if not saved_pieces.exists():
        saved_pieces.write_bytes(
            (base.pieces if base else learn_pieces(seen, recipe.language)).model
        )
    pieces = Pieces(saved_pieces.read_bytes())
    examples = make_examples(seen, recipe.language, pieces)
    checks = make_examples(held_out[:_EARLY_STOPPING_DOCUMENTS], recipe.language, pieces)
    if not examples or not checks:
        raise InputError("the labels hold no phrase short enough to learn from")
    generator = base.generator() if base else new_generator(pieces, examples, recipe.encoder)
    if recipe.embeddings and not base:
        generator.embedding.weight.data.copy_(
            pretrained_embeddings(recipe.embeddings, pieces, WIDTH)
        )
    rate = 0.001 if base else 0.003
    fit_generator(generator, examples, checks, recipe.epochs, rate, work / "generator.safetensors")
    networks = Networks(base.arrays if base else {}, generator.config, pieces)
    networks.store("generator", generator)
    return networks


def _discard_other_run(work: Path, seen: list[Document], recipe: Recipe) -> None:
    """A checkpoint is only good for the documents and the recipe that made it."""
    run = replace(recipe, base=None), recipe.base and recipe.base.id, [d.labels for d in seen]
    digest, marker = hashlib.sha256(ascii(run).encode()).hexdigest(), work / "run"
    if marker.exists() and marker.read_text() != digest:
        for name in files.PIECES, "generator.safetensors":
            (work / name).unlink(missing_ok=True)
    marker.write_text(digest)


def _known_phrases(spellings: Spellings, base: Model | None) -> dict[str, Array]:
    inherited = base.phrases if base and base.has_generator else None
    labels = dict(zip(inherited.keys.tolist(), inherited.labels, strict=True)) if inherited else {}
    return KnownPhrases.to_arrays(labels | spellings.labels())


def _precedents(documents: list[Document], draft: Model, base: Model | None) -> Precedents:
    vectors, labels = [], []
    for candidates, gold in labelled_batches(documents, draft.language):
        vectors += term_vectors(candidates, STORED_TERMS)
        is_known = find(draft.phrases.keys, gold.key) >= 0
        bounds = group_bounds(gold.document[is_known], len(candidates.tokens.documents))
        labels += np.split(gold.key[is_known], bounds[1:-1])
    return Precedents.of(vectors, labels, base.precedents if base and base.has_generator else None)


def _fit_rerankers(held_out: list[Document], draft: Model) -> None:
    options = Options("full", top=100, language=draft.language)
    ours, published = [], []
    for stages, gold in staged_batches(held_out, draft, options):
        ours.append(RerankerExamples.of(stages, gold, "set"))
        published.append(RerankerExamples.of(stages, gold, "tar-rank"))
    for name in _RERANKERS:
        if any(parts := ours if name == "set" else published):
            fit_reranker(name, RerankerExamples.join(parts), draft.networks)
