"""Fit the NumPy networks: the scorer and the label blend."""

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from indexer.arrays import Array
from indexer.tagging.scoring.mlp import Mlp


def fit_mlp(
    name: str,
    features: Array,
    truth: Array,
    weights: Array,
    widths: tuple[int, ...],
    start: Mlp | None = None,
) -> Mlp:
    """features has a row for each example. A feature that never varies gets no weight."""
    rows, target, weight = (
        torch.from_numpy(a.astype(np.float32, copy=False)) for a in (features, truth, weights)
    )
    centre, spread = rows.mean(0), rows.std(0)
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
    return Mlp(tuple((part.weight.detach().numpy(), part.bias.detach().numpy()) for part in layers))
