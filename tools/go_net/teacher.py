"""KataGo's networks in PyTorch, so that a GPU can label samples. src/nn/katago reads the same files, with more care.

Each method of the reader takes a layer from the file and returns it as a function. Tensors are by board, row, column
and channel.
"""

import gzip
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from model import POINTS, Outputs, pool, pool_value
from samples import PLANES
from torch import Tensor
from torch.nn import functional

Function = Callable[[Tensor], Tensor]
Teacher = Callable[[Tensor, Tensor], Outputs]

WORD = re.compile(rb"\s*(\S+)")
ARRAY = re.compile(rb"\s*@BIN@")
ACTIVATIONS: dict[str, Function] = {
    "ACTIVATION_IDENTITY": lambda x: x,
    "ACTIVATION_RELU": functional.relu,
    "ACTIVATION_MISH": functional.mish,
    "ACTIVATION_SILU": functional.silu,
}


def chain(*layers: Function) -> Function:
    def through(x: Tensor) -> Tensor:
        for layer in layers:
            x = layer(x)
        return x

    return through


def compiled(block: Function) -> Function:
    """Blocks of one kind share their code, for any number and size of boards, so the compiler runs only once."""
    fast = torch.compile(block)

    def run(x: Tensor) -> Tensor:
        torch._dynamo.maybe_mark_dynamic(x, [0, 1, 2])
        return fast(x)

    return run


class Reader:
    def __init__(self, content: bytes, device: str, compiles: bool) -> None:
        self.content, self.offset, self.device, self.compiles = content, 0, device, compiles
        self.name, self.format = self.word(), int(self.word())

    def word(self) -> str:
        found = WORD.match(self.content, self.offset)
        if not found:
            raise ValueError("it is cut short")
        self.offset = found.end()
        return found[1].decode()

    def counts(self, count: int) -> list[int]:
        return [int(self.word()) for _ in range(count)]

    def header(self, count: int) -> list[int]:
        """A layer's name is skipped, and its sizes returned."""
        self.word()
        return self.counts(count)

    def array(self, *shape: int) -> Tensor:
        length = int(np.prod(shape))
        if found := ARRAY.match(self.content, self.offset):
            numbers = np.frombuffer(self.content, "<f4", length, found.end())
            self.offset = found.end() + numbers.nbytes
        else:
            numbers = np.array([float(self.word()) for _ in range(length)], np.float32)
        # A processor multiplies the tiniest weights very slowly.
        return torch.from_numpy(np.where(abs(numbers) < 1e-20, np.float32(0), numbers)).view(shape).to(self.device)

    def convolution(self) -> Function:
        side, _, inputs, outputs, _, _ = self.header(6)
        weight = self.array(side, side, inputs, outputs)
        if side == 1:
            return lambda x: x @ weight[0, 0]
        kernel = weight.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
        return lambda x: functional.conv2d(x.permute(0, 3, 1, 2), kernel, padding=side // 2).permute(0, 2, 3, 1)

    def matrix(self) -> Function:
        weight = self.array(*self.header(2))
        return lambda x: x @ weight

    def biased(self) -> Function:
        matrix, bias = self.matrix(), self.array(*self.header(1))
        return lambda x: matrix(x) + bias

    def activation(self) -> Function:
        self.word()
        return ACTIVATIONS[self.word()] if self.format >= 11 else functional.relu

    def norm(self) -> Function:
        """A batch normalisation, and its activation."""
        (width,), epsilon, (has_scale, has_shift) = self.header(1), float(self.word()), self.counts(2)
        mean, variance = self.array(width), self.array(width)
        scale = (variance + epsilon).rsqrt() * (self.array(width) if has_scale else 1)
        shift = (self.array(width) if has_shift else 0) - scale * mean
        return chain(lambda x: torch.addcmul(shift, x, scale), self.activation())

    def rms_norm(self) -> Function:
        (width,), epsilon = self.header(1), float(self.word())
        scale = self.array(width)
        return lambda x: functional.rms_norm(x.float(), [width], scale, epsilon)

    def rms_tip(self) -> Function:
        (width,), epsilon, (whole_board, _) = self.header(1), float(self.word()), self.counts(2)
        scale, shift, over = self.array(width), self.array(width), (1, 2, 3) if whole_board else (3,)
        return chain(lambda x: x * (x.square().mean(over, True) + epsilon).rsqrt() * scale + shift, self.activation())

    def blocks(self, count: int, wrap: Callable[[Function], Function] = chain) -> Function:
        """The sums stay in f32 under autocast."""
        return chain(lambda x: x.float(), *(wrap(self.block()) for _ in range(count)))

    def block(self) -> Function:
        branches = {
            "ordinary_block": self.ordinary,
            "gpool_block": self.pooling,
            "nested_bottleneck_block": self.bottleneck,
            "transformer_attention_block": self.attention,
            "transformer_ffn_block": self.feed_forward,
        }
        branch = branches[self.word()]()
        return lambda x: x + branch(x)

    def ordinary(self) -> Function:
        self.word()
        return chain(self.norm(), self.convolution(), self.norm(), self.convolution())

    def pooling(self) -> Function:
        self.word()
        norm, first = self.norm(), self.convolution()
        bias = chain(self.convolution(), self.norm(), pool, self.matrix())
        return chain(norm, lambda x: first(x) + bias(x)[:, None, None], self.norm(), self.convolution())

    def bottleneck(self) -> Function:
        (count,) = self.header(1)
        return chain(self.norm(), self.convolution(), self.blocks(count), self.norm(), self.convolution())

    def feed_forward(self) -> Function:
        self.header(3)
        norm, first, gate, second = self.rms_norm(), self.matrix(), self.matrix(), self.matrix()
        return chain(norm, lambda x: functional.silu(first(x)) * gate(x), second)

    def attention(self) -> Function:
        heads, shared, width, _, rotates, is_learnt = self.header(6)
        norm, query, key, value, output = self.rms_norm(), self.matrix(), self.matrix(), self.matrix(), self.matrix()
        # The angles of rotary positions, by head and pair of channels, for a column and for a row.
        frequencies = torch.zeros(shared, width // 2, 2, device=self.device)
        if rotates and is_learnt:
            frequencies = self.array(*self.header(3))
        elif rotates:
            self.word()
            slower = float(self.word()) ** (-4 * torch.arange(width // 4, device=self.device) / width)
            frequencies[:, : width // 4, 1] = frequencies[:, width // 4 :, 0] = slower

        def attend(x: Tensor) -> Tensor:
            rows, columns = (torch.arange(side, device=x.device)[:, None, None] for side in x.shape[1:3])
            angles = columns * frequencies[..., 0] + rows[:, None] * frequencies[..., 1]
            cosine, sine = angles.cos()[:, :, :, None, :, None], angles.sin()[:, :, :, None]
            sines = torch.stack([-sine, sine], -1)

            def rotated(y: Tensor) -> Tensor:
                pairs = y.view(*y.shape[:3], shared, -1, width // 2, 2)
                return (pairs * cosine + pairs.flip(-1) * sines).flatten(3).to(y.dtype)

            def by_head(y: Tensor, count: int) -> Tensor:
                y = y.view(y.shape[0], -1, count, y.shape[3] // count).transpose(1, 2)
                return y if count == heads else y.repeat_interleave(heads // count, 1)

            parts = by_head(rotated(query(x)), heads), by_head(rotated(key(x)), shared), by_head(value(x), shared)
            return functional.scaled_dot_product_attention(*parts).transpose(1, 2).reshape(*x.shape[:3], -1)

        return chain(norm, attend, output)

    def network(self) -> Teacher:
        self.counts(2)
        units = self.array(7)[1:4] if self.format >= 13 else POINTS
        if self.format >= 15 and self.counts(8)[0]:
            raise ValueError("a human-style network is no teacher")
        count = self.header(6)[0]
        has_rms_tip = self.format >= 15 and self.counts(6)[0]
        stem, from_globals = self.convolution(), self.matrix()
        blocks = self.blocks(count, compiled if self.compiles else chain)
        trunk = chain(blocks, self.rms_tip() if has_rms_tip else self.norm())

        self.header(4 * (self.format >= 17))
        moves, summary, to_bias = self.convolution(), chain(self.convolution(), self.norm(), pool), self.matrix()
        policy = chain(self.norm(), self.convolution())
        passing = chain(self.biased(), self.activation(), self.matrix()) if self.format >= 15 else self.matrix()

        self.header(3 * (self.format >= 17))
        value, hidden = chain(self.convolution(), self.norm()), chain(pool_value, self.biased(), self.activation())
        outcome, points, ownership = self.biased(), self.biased(), self.convolution()

        def forward(planes: Tensor, numbers: Tensor) -> Outputs:
            with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
                x = trunk(stem(planes[..., :PLANES]).float() + from_globals(numbers)[:, None, None]).float()
            pooled, values = summary(x), value(x)
            logits = policy(moves(x) + to_bias(pooled)[:, None, None])
            features = hidden(values)
            score, spread, lead = points(features)[:, :3].unbind(1)
            return Outputs(
                policy=torch.cat([logits[..., 0].flatten(1), passing(pooled)[:, :1]], 1),
                outcome=outcome(features),
                points=units * torch.stack([score, functional.softplus(spread), lead], 1),
                ownership=ownership(values).flatten(1),
            )

        return forward


def read(path: Path, device: str, compiles: bool = False) -> tuple[str, Teacher]:
    """The name and the network in a gzipped file."""
    # cuDNN's attention would make a new plan for each number of boards.
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        reader = Reader(gzip.decompress(path.read_bytes()), device, compiles)
        return reader.name, reader.network()
    except (OSError, EOFError, ValueError, KeyError) as error:
        raise SystemExit(f"cannot read {path} as a KataGo network: {error}") from None
