"""The samples that `papan train label` writes. Their layout is described in src/train/go/samples.rs."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

PLANES = 22
GLOBALS = 19
ILLEGAL = 255
NOT_PLAYED = 65535


@dataclass
class Batch:
    """Positions of one size, with their labels. Moves go row by row, and the pass is last."""

    planes: Tensor
    globals: Tensor
    outcome: Tensor
    # The score's mean and standard deviation, and the lead.
    points: Tensor
    log_policy: Tensor
    legal: Tensor
    ownership: Tensor
    played: Tensor


def layout(area: int) -> np.dtype[Any]:
    return np.dtype(
        [
            ("planes", "<u4", area),
            ("globals", "<f4", GLOBALS),
            ("values", "<f4", 6),
            ("policy", "u1", area + 1),
            ("ownership", "i1", area),
            ("played", "<u2"),
            ("held_out", "u1"),
        ]
    )


def read(path: Path) -> tuple[tuple[int, int], NDArray[Any]]:
    """A file's height and width, and its samples."""
    header, _, body = path.read_bytes().partition(b"\n")
    words = header.decode(errors="replace").split()
    if len(words) != 6 or words[:2] != ["papan-samples", "1"]:
        raise SystemExit(f"{path} is not a file of samples in version 1")
    if words[5] != f"{zlib.crc32(body):08x}":
        raise SystemExit(f"{path}: its samples do not match their checksum")
    width, height = map(int, words[2].split("x"))
    return (height, width), np.frombuffer(body, layout(width * height))


class Board:
    """All the samples of one size."""

    def __init__(self, shape: tuple[int, int], parts: list[NDArray[Any]]) -> None:
        self.shape, self.area = shape, shape[0] * shape[1]
        self.parts = parts
        self.starts = np.cumsum([0, *map(len, parts)])
        is_held_out = np.concatenate([part["held_out"] for part in parts]) != 0
        self.fitted, self.held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
        grid = np.arange(self.area).reshape(shape)
        turns = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
        self.symmetries = np.array(
            [turn.ravel() for turn in turns + [turn.T for turn in turns] * (shape[0] == shape[1])]
        )

    def batch(self, numbers: NDArray[Any], device: str, views: NDArray[Any] | int = 0) -> Batch:
        """Each position is turned by the symmetry of its number in `views`, but its played move is not."""
        files = np.searchsorted(self.starts, numbers, side="right") - 1
        rows = [self.parts[file][number - self.starts[file]] for file, number in zip(files, numbers, strict=True)]
        samples = np.array(rows, self.parts[0].dtype)
        orders = self.symmetries[np.broadcast_to(views, len(rows))]

        def turned(field: str) -> NDArray[Any]:
            return np.take_along_axis(samples[field], orders, axis=1)

        def tensor(array: NDArray[Any]) -> Tensor:
            return torch.from_numpy(array.astype(np.float32)).to(device)

        bits = np.unpackbits(turned("planes").view(np.uint8).reshape(-1, *self.shape, 4), -1, PLANES, "little")
        policy = tensor(np.concatenate([turned("policy"), samples["policy"][:, -1:]], axis=1))
        values = tensor(samples["values"])
        return Batch(
            planes=tensor(bits).permute(0, 3, 1, 2),
            globals=tensor(samples["globals"]),
            outcome=values[:, :3],
            points=values[:, 3:],
            log_policy=policy / -16,
            legal=policy != ILLEGAL,
            ownership=tensor(turned("ownership")) / 127,
            played=tensor(samples["played"]).long(),
        )


def load(folders: list[Path]) -> list[Board]:
    """The samples in some folders and those below them, by size."""
    parts: dict[tuple[int, int], list[NDArray[Any]]] = {}
    for folder in folders:
        paths = sorted(folder.rglob("*.samples"))
        if not paths:
            raise SystemExit(f"{folder} holds no samples")
        for shape, samples in map(read, paths):
            parts.setdefault(shape, []).append(samples)
    return [Board(shape, parts[shape]) for shape in sorted(parts)]
