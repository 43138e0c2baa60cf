"""Muon steps along the nearest orthogonal matrix to the gradient's momentum (Jordan and others, 2024).

PyTorch's own takes no convolutions, and always works in bf16, which is slow on a processor that lacks it.
"""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import torch
from layers import has_amx
from torch import Tensor

MOMENTUM = 0.93
# So many matrices of one shape are taken together. A GPU wants few calls, and a processor some for each thread.
STACK = {"cuda": 64, "cpu": 6}

Spread = Callable[..., Iterable[Any]]
"""A `map`, which may use threads."""


def orthogonalised(x: Tensor) -> Tensor:
    """Five steps of Newton and Schulz's iteration, on a stack of matrices."""
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda or has_amx() else x
    for _ in range(5):
        square = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(square, square, square, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Muon(torch.optim.Optimizer):
    def __init__(self, parameters: list[Tensor], decay: float, spread: Spread = map) -> None:
        super().__init__(parameters, {"lr": 0.0})
        self.decay, self.spread = decay, spread
        alike = [[p for p in parameters if p.shape == shape] for shape in dict.fromkeys(p.shape for p in parameters)]
        self.stacks = [list(stack) for same in alike for stack in itertools.batched(same, STACK[same[0].device.type])]
        for stack in self.stacks:
            self.state[stack[0]]["momentum"] = stack[0].new_zeros(len(stack), len(stack[0]), stack[0][0].numel())

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        list(self.spread(self.step_stack, self.stacks))

    @torch.no_grad()
    def step_stack(self, weights: list[Tensor]) -> None:
        rate, momentum = self.param_groups[0]["lr"], self.state[weights[0]]["momentum"]
        gradients = torch.stack([weight.grad for weight in weights if weight.grad is not None]).flatten(2)
        steps = orthogonalised(gradients.lerp(momentum.lerp_(gradients, 1 - MOMENTUM), MOMENTUM))
        torch._foreach_mul_(weights, 1 - rate * self.decay)
        torch._foreach_sub_(weights, steps.view(-1, *weights[0].shape).unbind(), alpha=rate)
