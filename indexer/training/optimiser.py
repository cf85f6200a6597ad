"""The optimiser and schedule that all our networks share."""

from collections.abc import Iterable

import torch
from torch import nn


class Optimiser:
    """Muon for hidden matrices, which it fits in fewer steps than Adam; AdamW for the rest."""

    def __init__(self, network: nn.Module, rate: float, decay: float = 0.1) -> None:
        matrices = []
        tables = []
        rest = []
        for name, parameter in network.named_parameters():
            if "embedding" in name:
                tables.append(parameter)
            elif parameter.ndim == 2 and min(parameter.shape) >= 32:
                matrices.append(parameter)
            else:
                rest.append(parameter)
        # Sparse gradients add into dense ones that stay allocated.
        for parameter in tables:
            parameter.grad = torch.zeros_like(parameter)
        self._rate = rate
        self._parameters = matrices + tables + rest
        groups = [{"params": tables, "boost": 2.0}, {"params": rest, "weight_decay": 0.0}]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, rate, (0.9, 0.99), weight_decay=decay / 10, fused=True),
            torch.optim.Muon(matrices, rate, decay, adjust_lr_fn="match_rms_adamw"),
        ]

    def step(self, progress: float) -> None:
        """progress runs from 0 to 1: a short warm-up, then a straight line down."""
        nn.utils.clip_grad_norm_(self._parameters, 2.0, foreach=True)
        rate = self._rate * min(0.05 + progress / 0.015, 1.005 - progress)
        for part in self._parts:
            for group in part.param_groups:
                group["lr"] = rate * group.get("boost", 1.0)
            part.step()
            part.zero_grad(set_to_none=False)

    def moments(self) -> Iterable[tuple[str, torch.Tensor]]:
        """The running state, as plain tensors for a checkpoint."""
        for number, part in enumerate(self._parts):
            for index, state in part.state_dict()["state"].items():
                yield from ((f"{number}.{index}.{name}", value) for name, value in state.items())

    def restore(self, moments: Iterable[tuple[str, torch.Tensor]]) -> None:
        states = [part.state_dict() for part in self._parts]
        for path, value in moments:
            number, index, name = path.split(".")
            states[int(number)]["state"].setdefault(int(index), {})[name] = value
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
