"""The network that is fitted. Tensors are by board, row, column and channel.

It has no batch normalisation, which on a processor would take a third of the time. Each block's last layer starts
at zero instead, so the trunk begins as the identity.
"""

import copy
import math
from dataclasses import dataclass, replace

import torch
from layers import convolve
from samples import GLOBALS, PLANES
from torch import Tensor, nn
from torch.nn.functional import pad, softplus

HEAD = 16
VALUE_HEAD = 32
HIDDEN = 96
POOLED = 16
# What KataGo's format fixes as the unit of the score, its spread and the lead.
POINTS = 20
# Convolutions keep this many bits of their floats' 23, so that the file compresses to less than half.
MANTISSA = 7


@dataclass(frozen=True)
class Shape:
    blocks: int
    width: int
    inner: int = 0
    """If not 0, each block is a nested bottleneck around two blocks of this width."""
    branches: bool = False
    """Whether each 3x3 kernel is fitted as a sum with a 1x1 kernel, as in RepVGG (Ding and others, 2021)."""
    quantised: bool = False
    """Whether the trunk's 3x3 kernels are rounded to 8-bit integers while they are fitted."""
    pooling: tuple[bool, ...] = ()
    """Whether each block has global pooling. By default every third has, or every second bottleneck."""

    def pools(self, number: int) -> bool:
        return self.pooling[number] if self.pooling else number % (2 if self.inner else 3) == 1


@dataclass
class Outputs:
    """Before any softmax or tanh, except that `points` is in points."""

    policy: Tensor
    outcome: Tensor
    points: Tensor
    ownership: Tensor


def breadth(x: Tensor) -> float:
    return (math.sqrt(x.shape[1] * x.shape[2]) - 14) / 10


def pool(x: Tensor) -> Tensor:
    mean = x.mean((1, 2))
    return torch.cat([mean, mean * breadth(x), x.flatten(1, 2).max(1).values], 1)


def pool_value(x: Tensor) -> Tensor:
    mean = x.mean((1, 2))
    return torch.cat([mean, mean * breadth(x), mean * (breadth(x) ** 2 - 0.1)], 1)


class Layer(nn.Module):
    """A ReLU, and then a convolution."""

    def __init__(self, inputs: int, outputs: int, side: int, gain: float = 1, shape: Shape | None = None) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs, side, side) * gain * math.sqrt(2 / inputs) / side)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.branch = nn.Parameter(torch.zeros(outputs, inputs, 1, 1)) if shape and shape.branches else None
        self.quantised = bool(shape and shape.quantised)

    def kernel(self) -> Tensor:
        weight = self.weight if self.branch is None else self.weight + pad(self.branch, [1] * 4)
        if not self.quantised:
            return weight
        # A step that is a power of two leaves few kinds of float in the file. The gradient passes straight through.
        step = (weight.detach().abs().amax((1, 2, 3), keepdim=True).clamp_min(1e-9) / 127).log2().ceil().exp2()
        return (weight.detach() / step).round() * step + (weight - weight.detach())

    def forward(self, x: Tensor, skip: Tensor | None = None) -> Tensor:
        return convolve(x, self.kernel(), self.bias, skip)

    @torch.no_grad()
    def fold(self) -> None:
        """Becomes the one rounded kernel that the file holds."""
        self.weight.copy_(self.kernel())
        self.branch, self.quantised = None, False
        unit = 1 << (23 - MANTISSA)
        self.weight.view(torch.int32).add_(unit // 2).bitwise_and_(-unit)


class Block(nn.Module):
    """With pooling, the last channels of the first layer are pooled, and bias the others."""

    def __init__(self, width: int, pooled: int, shape: Shape) -> None:
        super().__init__()
        self.inner = width - pooled
        self.first = Layer(width, width, 3, 1, shape)
        self.to_bias = nn.Linear(3 * pooled, self.inner, bias=False) if pooled else None
        self.second = Layer(self.inner, width, 3, 0, shape)

    def forward(self, x: Tensor) -> Tensor:
        y = self.first(x)
        if self.to_bias:
            y, pooled = y.split([self.inner, y.shape[3] - self.inner], 3)
            y = y + self.to_bias(pool(pooled.float().relu())).to(y.dtype)[:, None, None]
        result: Tensor = self.second(y, x)
        return result


class Bottleneck(nn.Module):
    def __init__(self, pooled: int, shape: Shape) -> None:
        super().__init__()
        self.first = Layer(shape.width, shape.inner, 1)
        self.blocks = nn.Sequential(Block(shape.inner, pooled, shape), Block(shape.inner, 0, shape))
        self.second = Layer(shape.inner, shape.width, 1, 0)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.second(self.blocks(self.first(x)), x)
        return result


def new_block(shape: Shape, number: int) -> nn.Module:
    pooled = POOLED * shape.pools(number)
    return Bottleneck(pooled, shape) if shape.inner else Block(shape.width, pooled, shape)


class Network(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.stem = Layer(PLANES, width, 3, 1.5)
        # An input that is zero in every sample thus stays without effect, which papan can tell.
        self.globals = nn.Linear(GLOBALS, width, bias=False)
        nn.init.zeros_(self.globals.weight)
        self.blocks = nn.Sequential(*(new_block(shape, number) for number in range(shape.blocks)))
        # The first layers of the policy, of its pooling, and of the value.
        self.heads = Layer(width, 2 * HEAD + VALUE_HEAD, 1, 0.4)
        self.to_bias = nn.Linear(3 * HEAD, HEAD, bias=False)
        self.policy = nn.Linear(HEAD, 1, bias=False)
        self.passing = nn.Linear(3 * HEAD, 1, bias=False)
        self.hidden = nn.Linear(3 * VALUE_HEAD, HIDDEN)
        self.outcome = nn.Linear(HIDDEN, 3)
        self.score = nn.Linear(HIDDEN, 4)
        self.ownership = nn.Linear(VALUE_HEAD, 1, bias=False)

    def forward(self, planes: Tensor, numbers: Tensor) -> Outputs:
        stem = pad(self.stem.weight, [0, 0, 0, 0, 0, planes.shape[3] - PLANES])
        # The trunk has the type of the planes, even under autocast.
        x = self.blocks(convolve(planes, stem, self.stem.bias) + self.globals(numbers).to(planes.dtype)[:, None, None])
        moves, pooled, value = self.heads(x).float().split([HEAD, HEAD, VALUE_HEAD], 3)
        with torch.autocast(x.device.type, enabled=False):
            summary, value = pool(pooled.relu()), value.relu()
            moves = (moves + self.to_bias(summary)[:, None, None]).relu()
            hidden = self.hidden(pool_value(value)).relu()
            score, spread, lead, _ = self.score(hidden).unbind(1)
            return Outputs(
                policy=torch.cat([self.policy(moves).flatten(1), self.passing(summary)], 1),
                outcome=self.outcome(hidden),
                points=POINTS * torch.stack([score, softplus(spread), lead], 1),
                ownership=self.ownership(value).flatten(1),
            )

    @torch.no_grad()
    def grow(self, blocks: int) -> None:
        """Splits so many blocks in two, each of which adds half as much. Those nearest the middle go first.

        The outputs change a little. New blocks that began as the identity would keep them, but their ReLUs die: in a
        fitted trunk they add only noise at first, and the fit learns to silence them.
        """
        plain = [number for number in range(len(self.blocks)) if not self.shape.pools(number)]
        if not 0 <= blocks <= len(plain):
            raise SystemExit(f"this network can grow by at most {len(plain)} blocks")
        split = sorted(plain, key=lambda number: abs(2 * number - len(self.blocks)))[:blocks]
        origins = sorted([*range(len(self.blocks)), *split])
        for number in split:
            for weight in self.blocks.get_submodule(f"{number}.second").parameters():
                weight.div_(2)
        self.blocks = nn.Sequential(*(copy.deepcopy(self.blocks[origin]) for origin in origins))
        self.shape = replace(self.shape, blocks=len(origins), pooling=tuple(map(self.shape.pools, origins)))

    def fold(self) -> None:
        for layer in self.blocks.modules():
            if isinstance(layer, Layer):
                layer.fold()
