"""The network, and its file in KataGo's format 8, which papan reads.

It has no batch normalisation, which on a processor would take a third of the time. Each block's last layer starts
at zero instead, so the trunk begins as the identity.
"""

import gzip
import math
import re
from dataclasses import dataclass

import numpy as np
import torch
from samples import GLOBALS, PLANES
from torch import Tensor, nn
from torch.nn.functional import softplus

HEAD = 16
VALUE_HEAD = 32
HIDDEN = 96
POOLED = 16
# What the format fixes as the unit of the score, its spread and the lead.
POINTS = 20
# Convolutions keep this many bits of their floats' 23, so that the file compresses to less than half.
MANTISSA = 7


@dataclass
class Outputs:
    """Before any softmax or tanh, except that `points` is in points."""

    policy: Tensor
    outcome: Tensor
    points: Tensor
    ownership: Tensor


def breadth(x: Tensor) -> float:
    return (math.sqrt(x.shape[2] * x.shape[3]) - 14) / 10


def pool(x: Tensor) -> Tensor:
    mean = x.mean((2, 3))
    return torch.cat([mean, mean * breadth(x), x.amax((2, 3))], 1)


class Block(nn.Module):
    """With pooling, the last channels of the first layer are pooled, and bias the others."""

    def __init__(self, width: int, pooled: int) -> None:
        super().__init__()
        self.inner = width - pooled
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.to_bias = nn.Linear(3 * pooled, self.inner, bias=False) if pooled else None
        self.second = nn.Conv2d(self.inner, width, 3, padding=1)
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor) -> Tensor:
        y = self.first(x.relu())
        if self.to_bias:
            y, pooled = y.split([self.inner, y.shape[1] - self.inner], 1)
            y = y + self.to_bias(pool(pooled.relu()))[:, :, None, None]
        # The trunk stays in f32 under autocast.
        result: Tensor = x + self.second(y.relu_())
        return result


class Network(nn.Module):
    def __init__(self, blocks: int, width: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(PLANES, width, 3, padding=1, bias=False)
        self.globals = nn.Linear(GLOBALS, width, bias=False)
        self.blocks = nn.ModuleList(Block(width, POOLED if number % 3 == 1 else 0) for number in range(blocks))
        # The first layers of the policy, of its pooling, and of the value.
        self.heads = nn.Conv2d(width, 2 * HEAD + VALUE_HEAD, 1)
        self.to_bias = nn.Linear(3 * HEAD, HEAD, bias=False)
        self.policy = nn.Conv2d(HEAD, 1, 1, bias=False)
        self.passing = nn.Linear(3 * HEAD, 1, bias=False)
        self.hidden = nn.Linear(3 * VALUE_HEAD, HIDDEN)
        self.outcome = nn.Linear(HIDDEN, 3)
        self.score = nn.Linear(HIDDEN, 4)
        self.ownership = nn.Conv2d(VALUE_HEAD, 1, 1, bias=False)
        nn.init.normal_(self.stem.weight, std=0.15)

    def forward(self, planes: Tensor, numbers: Tensor) -> Outputs:
        x = self.stem(planes).float() + self.globals(numbers)[:, :, None, None]
        for block in self.blocks:
            x = block(x)
        moves, pooled, value = self.heads(x.relu()).float().split([HEAD, HEAD, VALUE_HEAD], 1)
        with torch.autocast(x.device.type, enabled=False):
            summary, value = pool(pooled.relu()), value.relu()
            moves = (moves + self.to_bias(summary)[:, :, None, None]).relu()
            mean = value.mean((2, 3))
            hidden = self.hidden(torch.cat([mean, mean * breadth(x), mean * (breadth(x) ** 2 - 0.1)], 1)).relu()
            score, spread, lead, _ = self.score(hidden).unbind(1)
            return Outputs(
                policy=torch.cat([one_channel(moves, self.policy), self.passing(summary)], 1),
                outcome=self.outcome(hidden),
                points=POINTS * torch.stack([score, softplus(spread), lead], 1),
                ownership=one_channel(value, self.ownership),
            )

    def round_weights(self) -> None:
        for layer in self.blocks.modules():
            if isinstance(layer, nn.Conv2d):
                bits, unit = layer.weight.data.view(torch.int32), 1 << (23 - MANTISSA)
                bits.add_(unit // 2).bitwise_and_(-unit)


def one_channel(x: Tensor, layer: nn.Conv2d) -> Tensor:
    """Much quicker as a product than as a convolution."""
    return (x.permute(0, 2, 3, 1) @ layer.weight.flatten()).flatten(1)


class Writer:
    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def words(self, *words: object) -> None:
        self.parts += [f"{word}\n".encode() for word in words]

    def array(self, values: Tensor) -> None:
        self.parts += [b"@BIN@", np.ascontiguousarray(values.detach().cpu().numpy(), "<f4").tobytes(), b"\n"]

    def convolution(self, weight: Tensor) -> None:
        outputs, inputs, height, width = weight.shape
        self.words("convolution", height, width, inputs, outputs, 1, 1)
        self.array(weight.permute(2, 3, 1, 0))

    def shift(self, bias: Tensor) -> None:
        """A normalisation that only adds, and its ReLU."""
        self.words("norm", len(bias), 1e-20, 0, 1)
        for values in [torch.zeros_like(bias), torch.ones_like(bias), bias]:
            self.array(values)
        self.words("relu")

    def linear(self, layer: nn.Linear) -> None:
        self.words("matrix", layer.in_features, layer.out_features)
        self.array(layer.weight.T)
        if layer.bias is not None:
            self.words("bias", layer.out_features)
            self.array(layer.bias)

    def branch(self, weight: Tensor, bias: Tensor, inner: int, to_bias: nn.Linear | None) -> None:
        """A first layer whose channels after `inner` are pooled, and its activation."""
        self.convolution(weight[:inner])
        if to_bias:
            self.convolution(weight[inner:])
            self.shift(bias[inner:])
            self.linear(to_bias)
        self.shift(bias[:inner])


class Reader(Writer):
    """Walks a network as a writer does, but fills each array from a file."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        self.content, self.offset = content, 0

    def array(self, values: Tensor) -> None:
        start = self.content.index(b"@BIN@", self.offset) + len(b"@BIN@")
        numbers = np.frombuffer(self.content, "<f4", values.numel(), start)
        values.copy_(torch.from_numpy(numbers.copy()).view(values.shape))
        self.offset = start + numbers.nbytes


def bias_of(layer: nn.Conv2d) -> Tensor:
    assert layer.bias is not None
    return layer.bias


def walk(network: Network, file: Writer) -> list[Tensor]:
    """Shows `file` all the weights in the format's order. Returns the shifts that read the trunk."""
    width = network.stem.out_channels
    name = f"papan-b{len(network.blocks)}c{width}"
    file.words(name, 8, PLANES, GLOBALS, "trunk", len(network.blocks), width, width, width - POOLED, POOLED, POOLED)
    file.convolution(network.stem.weight)
    file.linear(network.globals)
    # The format's convolutions have no bias, so those that reach the trunk add up in the shifts that read it.
    shifts = [torch.zeros_like(bias_of(network.heads)[:1]).repeat(width)]
    for block in network.blocks:
        assert isinstance(block, Block)
        file.words("gpool_block" if block.to_bias else "ordinary_block", "block")
        file.shift(shifts[-1])
        file.branch(block.first.weight, bias_of(block.first), block.inner, block.to_bias)
        file.convolution(block.second.weight)
        shifts.append(shifts[-1] + bias_of(block.second))
    file.shift(shifts[-1])

    weight, bias = network.heads.weight, bias_of(network.heads)
    file.words("policy")
    file.branch(weight[: 2 * HEAD], bias[: 2 * HEAD], HEAD, network.to_bias)
    file.convolution(network.policy.weight)
    file.linear(network.passing)
    file.words("value")
    file.branch(weight[2 * HEAD :], bias[2 * HEAD :], VALUE_HEAD, None)
    file.linear(network.hidden)
    file.words("relu")
    file.linear(network.outcome)
    file.linear(network.score)
    file.convolution(network.ownership.weight)
    return shifts


def export(network: Network) -> bytes:
    file = Writer()
    walk(network, file)
    return gzip.compress(b"".join(file.parts), mtime=0)


@torch.no_grad()
def restore(exported: bytes) -> Network:
    content = gzip.decompress(exported)
    shape = re.match(rb"papan-b(\d+)c(\d+)\n", content)
    if not shape:
        raise SystemExit("a fit can only go on from a network that a fit has written")
    network = Network(int(shape[1]), int(shape[2]))
    shifts = walk(network, Reader(content))
    for block, before, after in zip(network.blocks, shifts, shifts[1:], strict=False):
        assert isinstance(block, Block)
        bias_of(block.second).copy_(after - before)
    return network
