"""The fitted network as a file in KataGo's format 8, which papan reads."""

import gzip
import re
from dataclasses import replace

import numpy as np
import torch
from model import HEAD, POOLED, VALUE_HEAD, Block, Bottleneck, Network, Shape
from samples import GLOBALS, PLANES
from torch import Tensor, nn

# Files named papan-b... have random weights for these inputs, which were zero in all their samples.
ONCE_UNTRAINED = [11, 15, 16, 17]


class Writer:
    def __init__(self) -> None:
        self.parts: list[bytes] = []

    def words(self, *words: object) -> None:
        self.parts += [f"{word}\n".encode() for word in words]

    def array(self, values: Tensor) -> None:
        self.parts += [b"@BIN@", np.ascontiguousarray(values.cpu().numpy(), "<f4").tobytes(), b"\n"]

    def convolution(self, weight: Tensor) -> None:
        outputs, inputs, height, width = weight.shape
        self.words("convolution", height, width, inputs, outputs, 1, 1)
        self.array(weight.permute(2, 3, 1, 0))

    def shift(self, bias: Tensor, earlier: Tensor | int = 0) -> Tensor:
        """A normalisation that only adds, and its ReLU. Returns what it adds: `bias`, and the `earlier` ones."""
        total = earlier + bias
        self.words("norm", len(bias), 1e-20, 0, 1)
        for values in [torch.zeros_like(bias), torch.ones_like(bias), total]:
            self.array(values)
        self.words("relu")
        return total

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

    def trunk(self, bias: Tensor, blocks: nn.Sequential) -> None:
        """The format's convolutions have no bias, so those that reach a trunk add up in the shifts that read it."""
        earlier: Tensor | int = 0
        for block in blocks:
            if isinstance(block, Bottleneck):
                self.words("nested_bottleneck_block", "block", len(block.blocks))
                earlier = self.shift(bias, earlier)
                self.convolution(block.first.weight)
                self.trunk(block.first.bias, block.blocks)
            else:
                assert isinstance(block, Block)
                self.words("gpool_block" if block.to_bias else "ordinary_block", "block")
                earlier = self.shift(bias, earlier)
                self.branch(block.first.weight, block.first.bias, block.inner, block.to_bias)
            self.convolution(block.second.weight)
            bias = block.second.bias
        self.shift(bias, earlier)

    @torch.no_grad()
    def network(self, network: Network) -> None:
        shape = network.shape
        name = f"papan2-b{shape.blocks}c{shape.width}" + (f"n{shape.inner}" if shape.inner else "")
        inner = shape.inner or shape.width
        self.words(name, 8, PLANES, GLOBALS, "trunk", shape.blocks, shape.width, inner, inner - POOLED, POOLED, POOLED)
        self.convolution(network.stem.weight)
        self.linear(network.globals)
        self.trunk(network.stem.bias, network.blocks)
        weight, bias = network.heads.weight, network.heads.bias
        self.words("policy")
        self.branch(weight[: 2 * HEAD], bias[: 2 * HEAD], HEAD, network.to_bias)
        self.convolution(network.policy.weight[:, :, None, None])
        self.linear(network.passing)
        self.words("value")
        self.branch(weight[2 * HEAD :], bias[2 * HEAD :], VALUE_HEAD, None)
        self.linear(network.hidden)
        self.words("relu")
        self.linear(network.outcome)
        self.linear(network.score)
        self.convolution(network.ownership.weight[:, :, None, None])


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

    def shift(self, bias: Tensor, earlier: Tensor | int = 0) -> Tensor:
        total = super().shift(bias, earlier)
        bias.copy_(total - earlier)
        return total


def export(network: Network) -> bytes:
    """The network must be folded."""
    file = Writer()
    file.network(network)
    return gzip.compress(b"".join(file.parts), mtime=0)


def restore(exported: bytes, like: Shape | None = None) -> Network:
    """The file decides the sizes, and `like` how it will be fitted."""
    content = gzip.decompress(exported)
    name = re.match(rb"papan(2?)-b(\d+)c(\d+)(?:n(\d+))?\n", content)
    if not name:
        raise SystemExit("a fit can only go on from a network that a fit has written")
    blocks, width, inner = (int(number or 0) for number in name.groups()[1:])
    # A bottleneck has two blocks, of which the first may pool.
    kinds = re.findall(rb"\n(gpool|ordinary)_block\nblock\n", content)[:: 2 if inner else 1]
    pooling = tuple(kind == b"gpool" for kind in kinds)
    network = Network(replace(like or Shape(0, 0), blocks=blocks, width=width, inner=inner, pooling=pooling))
    Reader(content).network(network)
    if not name[1]:
        network.globals.weight.data[:, ONCE_UNTRAINED] = 0
    return network
