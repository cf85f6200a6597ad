"""Fit the NumPy networks: the scorer and the label blend."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from indexer.arrays import Array
from indexer.tagging.scoring.mlp import Layer, Mlp


class Examples(NamedTuple):
    """Phrases to learn from: a row of features for each, whether it is a label, and its weight."""

    rows: Array
    truth: Array
    weights: Array


def fit_mlp(
    name: str,
    features: tuple[str, ...],
    examples: Iterable[Examples],
    widths: tuple[int, ...],
    start: Mlp | None = None,
) -> Mlp:
    """Train hidden layers of these widths, from start's weights if given.

    Training sees standardised features, and the first layer absorbs that at the end. A feature
    that never varies gets no weight.
    """
    rows, target, weight = (
        torch.from_numpy(np.concatenate(parts, dtype=np.float32))
        for parts in zip(*examples, strict=True)
    )
    centre = rows.mean(0)
    spread = rows.std(0)
    scale = torch.where(spread > 1e-5, spread, 1)
    rows = (rows - centre) / scale
    sizes = [rows.shape[1], *widths, 1]
    layers = [nn.Linear(*pair) for pair in zip(sizes, sizes[1:], strict=False)]
    network = nn.Sequential(*[part for layer in layers for part in (layer, nn.ReLU())][:-1])
    with torch.no_grad():
        layers[0].weight *= spread > 1e-5
        layers[-1].bias.fill_(-3)
        for layer, (matrix, bias) in zip(layers, start.layers if start else (), strict=False):
            layer.weight.copy_(torch.tensor(matrix))
            layer.bias.copy_(torch.tensor(bias))
        if start:
            layers[0].bias.add_(layers[0].weight @ centre)
            layers[0].weight *= scale

    size = int(np.clip(len(rows) // 200, 32, 1024))
    steps = [step for _ in range(6) for step in torch.randperm(len(rows)).split(size)]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    peak = 0.002 if start else 0.006
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, peak, len(steps) + 20, pct_start=0.1)
    for step in tqdm(steps, desc=name, mininterval=5, unit="step"):
        optimiser.zero_grad()
        logits = network(rows.index_select(0, step))[:, 0]
        loss = nn.functional.binary_cross_entropy_with_logits(logits, target[step], weight[step])
        torch.autograd.backward(loss)
        optimiser.step()
        schedule.step()

    with torch.no_grad():
        layers[0].weight /= scale
        layers[0].bias.sub_(layers[0].weight @ centre)
    fitted = (Layer(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers)
    return Mlp(features, tuple(fitted))
