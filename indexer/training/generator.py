"""Fit the generator, with checkpoints and early stopping."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from indexer.neural.config import EncoderKind, GeneratorConfig
from indexer.neural.device import CPU, best_device, compute_type
from indexer.neural.generator import Generator
from indexer.neural.pieces import END, Pieces
from indexer.text.batch import TokenBatch
from indexer.text.document import Document
from indexer.training.examples import Example, generator_loss
from indexer.training.gold import BATCH
from indexer.training.optimiser import Optimiser

WIDTH = 192
_PIECES = 20_000
_OUTPUT_VOCABULARY = 4096
_CHECKPOINT_SECONDS = 120
_PATIENCE = 2
_DOCUMENTS_A_PASS = 16  # small enough for the activations to stay in the cache


def learn_pieces(documents: Sequence[Document], language: str) -> Pieces:
    counts: Counter[str] = Counter()
    for start in range(0, min(len(documents), 50_000), BATCH):
        batch = documents[start : start + BATCH]
        labels = [label for document in batch for label in document.labels]
        # Labels count for more than running text, so that they stay in few pieces.
        for tokens in TokenBatch(batch, language), *[TokenBatch.from_phrases(labels, language)] * 4:
            counts.update(tokens.words(0, len(tokens)))
    return Pieces.learn(counts.items(), _PIECES)


def new_generator(pieces: Pieces, examples: Sequence[Example], encoder: EncoderKind) -> Generator:
    counts = np.bincount(np.concatenate([e.targets for e in examples]), minlength=len(pieces))
    counts[END] += 1
    vocabulary = np.sort(np.argsort(-counts, kind="stable")[:_OUTPUT_VOCABULARY])
    generator = Generator(GeneratorConfig(len(pieces), len(vocabulary), WIDTH, encoder))
    generator.output_vocabulary.copy_(torch.from_numpy(vocabulary))
    prior = np.log((counts[vocabulary] + 1) / counts.sum())
    generator.write_bias.data.copy_(torch.from_numpy(0.7 * (prior - prior.mean())))
    return generator


def fit_generator(
    generator: Generator,
    examples: Sequence[Example],
    held_out: Sequence[Example],
    epochs: int,
    rate: float,
    checkpoint: Path,
) -> None:
    """Train until the held-out loss no longer falls, going on from checkpoint if there is one."""
    device = best_device()
    generator.to(device)
    precision = compute_type(device)
    autocast = torch.autocast(device.type, precision, enabled=precision != torch.float32)
    optimiser = Optimiser(generator, rate)
    passes_a_step = 4 if len(examples) > 20_000 else 1
    steps_an_epoch = max(1, len(examples) // (_DOCUMENTS_A_PASS * passes_a_step))
    total = epochs * steps_an_epoch
    best = _weights_on_cpu(generator)
    losses: list[float] = []
    done = 0
    if checkpoint.exists():
        saved = load_file(checkpoint)
        generator.load_state_dict(_section(saved, "now"))
        optimiser.restore(_section(saved, "moment").items())
        best = _section(saved, "best")
        losses = saved["losses"].tolist()
        done = int(saved["done"])

    def save() -> None:
        sections = {
            "now": generator.state_dict(),
            "best": best,
            "moment": dict(optimiser.moments()),
        }
        tensors = {f"{s}/{name}": t for s, part in sections.items() for name, t in part.items()}
        tensors |= {"losses": torch.tensor(losses), "done": torch.tensor(done)}
        save_file(tensors, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)

    saved_at = time.monotonic()
    with tqdm(desc="generator", total=total, initial=done, mininterval=5, unit="step") as bar:
        while done < total and not (losses and len(losses) - np.argmin(losses) > _PATIENCE):
            epoch, first = divmod(done, steps_an_epoch)
            passes = _shuffled_passes(examples, epoch)
            generator.train()
            for step in range(first, steps_an_epoch):
                for group in passes[step * passes_a_step : (step + 1) * passes_a_step]:
                    with autocast:
                        loss = generator_loss(generator, group).sum() / passes_a_step
                    torch.autograd.backward(loss)
                optimiser.step(done / total)
                done += 1
                bar.update()
                if time.monotonic() - saved_at > _CHECKPOINT_SECONDS and done % steps_an_epoch:
                    save()
                    saved_at = time.monotonic()
            generator.eval()
            with torch.no_grad(), autocast:
                parts = [generator_loss(generator, g) for g in _shuffled_passes(held_out, 0)]
            decoder_loss, span_loss = torch.stack(parts).mean(0).tolist()
            losses.append(decoder_loss + span_loss)
            bar.set_postfix_str(f"held-out loss {decoder_loss:.2f} + {span_loss:.2f}")
            if losses[-1] == min(losses):
                best = _weights_on_cpu(generator)
            save()
    # The last epoch is the smoothest and the best has overfitted least; their mean beats both.
    last = _weights_on_cpu(generator)
    generator.load_state_dict({name: (best[name] + last[name]) / 2 for name in best})


def _weights_on_cpu(generator: Generator) -> dict[str, torch.Tensor]:
    """A copy that can be averaged with a checkpoint's, which loads onto the CPU."""
    return {name: value.to(CPU, copy=True) for name, value in generator.state_dict().items()}


def _section(tensors: dict[str, torch.Tensor], name: str) -> dict[str, torch.Tensor]:
    return {key.split("/")[1]: t for key, t in tensors.items() if key.startswith(f"{name}/")}


def _shuffled_passes(examples: Sequence[Example], seed: int) -> list[list[Example]]:
    """Groups of like length, to save padding, in random order."""
    random = np.random.default_rng(seed)
    sizes = [e.source.padded_length + len(e.targets) / 64 for e in examples]
    order = np.argsort(sizes + random.uniform(0, 0.1, len(sizes)))
    groups = [order[at : at + _DOCUMENTS_A_PASS] for at in range(0, len(order), _DOCUMENTS_A_PASS)]
    return [[examples[index] for index in groups[at]] for at in random.permutation(len(groups))]
