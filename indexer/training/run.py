"""kpindex train: from labelled documents to a model folder."""

import hashlib
import math
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from indexer.arrays import Array, find, group_bounds
from indexer.corpus.vectors import STORED_TERMS, term_vectors
from indexer.errors import InputError
from indexer.neural.config import EncoderKind
from indexer.neural.device import prepare_for_training
from indexer.neural.networks import GENERATOR, Networks
from indexer.neural.pieces import Pieces
from indexer.tagging import model as files
from indexer.tagging.candidates.known_phrases import KnownPhrases
from indexer.tagging.candidates.training_neighbours import TrainingDocuments
from indexer.tagging.model import NEUTRAL, Model, write_model
from indexer.tagging.model_format import RERANKER_FEATURES, ModelDescription
from indexer.tagging.scoring.feature_names import SCORER_FEATURES
from indexer.tagging.scoring.label_blend import LABEL_BLEND_FEATURES
from indexer.tagging.scoring.lexicon import Lexicon
from indexer.tagging.scoring.mlp import Mlp
from indexer.text.document import Document
from indexer.text.languages import detect_language
from indexer.training.corpora import varied
from indexer.training.examples import make_examples
from indexer.training.generator import WIDTH, fit_generator, learn_pieces, new_generator
from indexer.training.gold import labelled_batches, split
from indexer.training.lexicon import Spellings, count_lexicon
from indexer.training.mlp import Examples, fit_mlp
from indexer.training.pretrained import pretrained_embeddings
from indexer.training.reranker import fit_rerankers
from indexer.training.scorer import label_blend_examples, scorer_examples

CHECKPOINTS = "checkpoints"
LEAST_DOCUMENTS = 40
_FOLDS = 5
_SCORER_DOCUMENTS_A_FOLD = 9000
_EARLY_STOPPING_DOCUMENTS = 640
_LABEL_BLEND_BASE = 16_000
_LABEL_BLEND_DOCUMENTS = 6000
_CHECKPOINT = "generator.safetensors"


@dataclass(frozen=True)
class Recipe:
    """The settings of a training run.

    base is a model to fine-tune. language is a code, "auto", or NEUTRAL for a scorer that serves
    any language.
    """

    language: str = "auto"
    base: Model | None = None
    generator: bool = True
    encoder: EncoderKind = "conv"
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
    """Write a model to folder. After an interruption, this resumes from the last checkpoint."""
    prepare_for_training()
    torch.manual_seed(0)
    work = folder / CHECKPOINTS
    work.mkdir(parents=True, exist_ok=True)
    if recipe.language == NEUTRAL:
        model = _train_neutral(groups, folder, work)
    else:
        language, documents = next(iter(groups.items()))
        model = _train_language(documents, folder, work, replace(recipe, language=language))
    shutil.rmtree(work)
    return model


def _draft(work: Path, description: ModelDescription) -> Model:
    """A model with no files. Its parts are assigned as they are trained."""
    return write_model(work / "draft", description, {})


def _train_neutral(groups: dict[str, list[Document]], folder: Path, work: Path) -> Model:
    description = ModelDescription(
        language=NEUTRAL,
        documents=sum(map(len, groups.values())),
        scorer_features=SCORER_FEATURES,
        label_blend_features=LABEL_BLEND_FEATURES,
    )
    draft = _draft(work, description)
    draft.lexicon = Lexicon.empty()

    def examples() -> Iterator[Examples]:
        for language, documents in groups.items():
            seen, _ = split(documents)
            sample = varied(seen[: 2 * _SCORER_DOCUMENTS_A_FOLD])
            yield from scorer_examples(sample, language, draft)

    scorer = fit_mlp("scorer", SCORER_FEATURES, examples(), (48, 24))
    commonest = next(iter(groups))
    blend = _fit_label_blend(commonest, groups[commonest], work)
    arrays = scorer.to_arrays("scorer") | blend.to_arrays("label_blend") | draft.lexicon.to_arrays()
    return write_model(folder, description, {files.SCORER: arrays})


def _fit_label_blend(language: str, documents: list[Document], work: Path) -> Mlp:
    """Train the blend on the last documents given, over a scorer that has seen only the first.

    That is because labels matter most in a field that the model does not know.
    """
    half = len(documents) // 2
    known = documents[:half][:_LABEL_BLEND_BASE]
    new = documents[half:][-_LABEL_BLEND_DOCUMENTS:]
    base = _train_language(known, work / "base", work, Recipe(language, generator=False))
    examples = label_blend_examples(new, language, base)
    return fit_mlp("label blend", LABEL_BLEND_FEATURES, examples, (16,))


def _train_language(documents: list[Document], folder: Path, work: Path, recipe: Recipe) -> Model:
    language = recipe.language
    base = recipe.base
    if base and base.language not in (language, NEUTRAL):
        raise InputError(
            f"the base model is for {base.language}, but the documents are in {language}"
        )
    seen, held_out = split(documents)
    networks = _fit_generator(seen, held_out, work, recipe) if recipe.generator else None
    description = _describe(len(documents), recipe, networks)
    draft = _draft(work, description)

    # A document's features come from a lexicon that has not counted its own labels.
    size = math.ceil(len(documents) / _FOLDS)
    folds = [held_out, *(seen[start : start + size] for start in range(0, len(seen), size))]
    spellings = Spellings()
    counts = [count_lexicon(fold, language, spellings) for fold in tqdm(folds[1:], desc="lexicon")]
    # While the rerankers train, nothing may know the held-out documents' labels.
    draft.phrases = _known_phrases(spellings, base)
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

    start = base.scorer if base else None
    draft.scorer = fit_mlp("scorer", description.scorer_features, examples(), (64, 32), start)
    whole_lexicon = Lexicon.total(counts).pruned()
    contents: dict[str, dict[str, Array] | bytes] = {
        files.SCORER: draft.scorer.to_arrays("scorer") | whole_lexicon.to_arrays()
    }
    if networks:
        draft.networks = networks
        draft.lexicon = lexicon_without(0)
        draft.training_documents = _sketch(seen, language, draft.phrases, base)
        fit_rerankers(vary(held_out), draft)

        phrases = _known_phrases(spellings, base)
        sketches = _sketch(documents, language, phrases, base)
        contents[files.PHRASES] = phrases.to_arrays() | sketches.to_arrays(phrases.keys)
        contents[files.NETWORKS] = networks.arrays
        contents[files.PIECES] = networks.pieces.model
    return write_model(folder, description, contents)


def _describe(documents: int, recipe: Recipe, networks: Networks | None) -> ModelDescription:
    """A part that is fine-tuned keeps the features that it had. A new part gets all of today's."""
    base = recipe.base.description if recipe.base else None
    reranker_features = base.reranker_features if base and base.generator else RERANKER_FEATURES
    return ModelDescription(
        language=recipe.language,
        documents=documents + (base.documents if base else 0),
        scorer_features=base.scorer_features if base else SCORER_FEATURES,
        reranker_features=reranker_features if networks else (),
        generator=networks.config if networks else None,
        noun_phrase_lean=recipe.noun_phrase_lean,
        base=recipe.base.id if recipe.base else None,
    )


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
    fit_generator(generator, examples, checks, recipe.epochs, rate, work / _CHECKPOINT)
    networks = Networks(base.arrays if base else {}, generator.config, pieces)
    networks.store(GENERATOR, generator)
    return networks


def _discard_other_run(work: Path, seen: list[Document], recipe: Recipe) -> None:
    """A checkpoint is only good for the documents and the recipe that made it."""
    run = replace(recipe, base=None), recipe.base and recipe.base.id, [d.labels for d in seen]
    digest = hashlib.sha256(ascii(run).encode()).hexdigest()
    marker = work / "run"
    if marker.exists() and marker.read_text() != digest:
        for name in files.PIECES, _CHECKPOINT:
            (work / name).unlink(missing_ok=True)
    marker.write_text(digest)


def _known_phrases(spellings: Spellings, base: Model | None) -> KnownPhrases:
    inherited: dict[int, str] = {}
    if base and base.has_generator:
        inherited = dict(zip(base.phrases.keys.tolist(), base.phrases.spellings, strict=True))
    return KnownPhrases.of(inherited | spellings.best())


def _sketch(
    documents: list[Document], language: str, known: KnownPhrases, base: Model | None
) -> TrainingDocuments:
    vectors: list[Array] = []
    labels: list[Array] = []
    for candidates, gold in labelled_batches(documents, language):
        vectors += term_vectors(candidates, STORED_TERMS)
        is_known = find(known.keys, gold.key) >= 0
        bounds = group_bounds(gold.document[is_known], len(candidates.tokens.documents))
        labels += np.split(gold.key[is_known], bounds[1:-1])
    inherited = base.training_documents if base and base.has_generator else None
    return TrainingDocuments.of(vectors, labels, inherited)
