"""The samples that `papan train label` writes. Their layout is described in src/train/go/samples.rs.

For a processor they stay on disk, and a batch reads its own. A GPU would wait for that, so it keeps them in its memory.
"""

import functools
import zlib
from concurrent.futures import ThreadPoolExecutor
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
NOT_PLAYED = -1
READERS = 8

Size = tuple[int, int]
"""A height and a width."""


@dataclass
class Batch:
    """Positions of one size, with their labels. Moves go row by row, and the pass is last."""

    # By board, row, column and plane. There are 32, of which those from PLANES on are zero.
    planes: Tensor
    globals: Tensor
    outcome: Tensor
    # The score's mean and standard deviation, and the lead.
    points: Tensor
    log_policy: Tensor
    legal: Tensor
    ownership: Tensor
    played: Tensor


@functools.cache
def layout(size: Size) -> np.dtype[Any]:
    area = size[0] * size[1]
    return np.dtype(
        [
            ("planes", "<i4", size),
            ("globals", "<f4", GLOBALS),
            ("values", "<f4", 6),
            ("policy", "u1", area + 1),
            ("ownership", "i1", area),
            ("played", "<i2"),
            ("held_out", "u1"),
        ]
    )


@functools.cache
def symmetries(size: Size, device: str | torch.device = "cpu") -> Tensor:
    """Each lists the points in its order, and then the pass."""
    grid = torch.arange(size[0] * size[1]).view(size)
    turns = [grid, grid.flip(0), grid.flip(1), grid.flip(0, 1)]
    orders = torch.stack([turn.flatten() for turn in turns + [turn.T for turn in turns] * (size[0] == size[1])])
    return torch.nn.functional.pad(orders, [0, 1], value=grid.numel()).to(device)


def as_rows(samples: NDArray[Any]) -> Tensor:
    """A row of bytes for each."""
    return torch.from_numpy(samples.view(np.uint8).reshape(-1, samples.itemsize).copy())


def batch(rows: Tensor, size: Size, views: Tensor | None = None, kind: torch.dtype = torch.float32) -> Batch:
    """Each position is turned by the symmetry of its number in `views`, but its played move is not.

    The floats are twenty times as large as the rows, so they are made on the same device. `kind` is that of the planes.
    """
    orders = symmetries(size, rows.device)
    orders = orders[0].expand(len(rows), -1) if views is None else orders[views]

    def field(name: str, number: torch.dtype) -> Tensor:
        part, start, *_ = dict(layout(size).fields or {})[name]
        return rows[:, start : start + part.itemsize].flatten().clone().view(number).view(len(rows), -1)

    planes = field("planes", torch.int32).gather(1, orders[:, :-1]).view(torch.uint8)
    bits = 1 << torch.arange(8, dtype=torch.uint8, device=rows.device)
    policy, values = field("policy", torch.uint8).gather(1, orders), field("values", torch.float32)
    return Batch(
        planes=(planes[..., None] & bits != 0).to(kind).view(len(rows), *size, 32),
        globals=field("globals", torch.float32),
        outcome=values[:, :3],
        points=values[:, 3:],
        log_policy=policy / -16,
        legal=policy != ILLEGAL,
        ownership=field("ownership", torch.int8).gather(1, orders[:, :-1]) / 127,
        played=field("played", torch.int16).flatten(),
    )


@dataclass
class File:
    games: str
    recipe: str
    samples: NDArray[Any]

    @staticmethod
    def read(path: Path) -> "File":
        with path.open("rb") as file:
            words, body = file.readline(1000).decode(errors="replace").split(), file.read()
        if len(words) != 6 or words[:2] != ["papan-samples", "1"]:
            raise SystemExit(f"{path} is not a file of samples in version 1")
        if words[5] != f"{zlib.crc32(body):08x}":
            raise SystemExit(f"{path}: its samples do not match their checksum")
        width, height = map(int, words[2].split("x"))
        return File(words[3], words[4], np.frombuffer(body, layout((height, width))))

    def encode(self) -> bytes:
        (_, height, width), body = self.samples["planes"].shape, self.samples.view(np.uint8).tobytes()
        return f"papan-samples 1 {width}x{height} {self.games} {self.recipe} {zlib.crc32(body):08x}\n".encode() + body


class Board:
    """All the samples of one size, numbered through their files."""

    def __init__(self, size: Size, files: list[tuple[Path, NDArray[Any]]]) -> None:
        """Each file comes with whether each of its samples is held out."""
        self.size, self.area = size, size[0] * size[1]
        self.paths = [path for path, _ in files]
        self.ends = np.cumsum([len(held_out) for _, held_out in files])
        is_held_out = np.concatenate([held_out for _, held_out in files])
        self.fitted, self.held_out = np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)
        self.resident: Tensor | None = None

    def __str__(self) -> str:
        return f"{self.size[1]}x{self.size[0]}"

    def move_to(self, device: str) -> None:
        self.resident = torch.empty(self.ends[-1], layout(self.size).itemsize, dtype=torch.uint8, device=device)
        parts = self.resident.tensor_split(self.ends[:-1].tolist())
        with ThreadPoolExecutor(READERS) as pool:
            list(pool.map(lambda path, part: part.copy_(as_rows(File.read(path).samples)), self.paths, parts))

    def read(self, numbers: NDArray[Any]) -> Tensor:
        if self.resident is not None:
            return self.resident[torch.from_numpy(numbers).to(self.resident.device, non_blocking=True)]
        length, rows = layout(self.size).itemsize, []
        files = np.searchsorted(self.ends, numbers, side="right")
        for index, from_end in zip(files.tolist(), (numbers - self.ends[files]).tolist(), strict=True):
            with self.paths[index].open("rb", buffering=0) as file:
                file.seek(from_end * length, 2)
                rows.append(file.read(length))
        return as_rows(np.frombuffer(b"".join(rows), layout(self.size)))


def paths(folder: Path) -> list[Path]:
    found = sorted(folder.rglob("*.samples"))
    if not found:
        raise SystemExit(f"{folder} holds no samples")
    return found


def load(folders: list[Path]) -> list[Board]:
    """The samples in some folders and those below them, by size. A folder that is named twice counts twice."""

    def survey(path: Path) -> tuple[Size, NDArray[Any]]:
        samples = File.read(path).samples
        return samples["planes"].shape[1:], samples["held_out"] != 0

    found = [path for folder in folders for path in paths(folder)]
    files: dict[Size, list[tuple[Path, NDArray[Any]]]] = {}
    with ThreadPoolExecutor(READERS) as pool:
        for path, (size, held_out) in zip(found, pool.map(survey, found), strict=True):
            files.setdefault(size, []).append((path, held_out))
    return [Board(size, files[size]) for size in sorted(files)]


class Stream:
    """Batches of about so many points, each of one size and under random symmetries.

    No sample comes again before all of its size have come. A batch depends only on its number and the seed.
    """

    def __init__(self, boards: list[Board], points: int, batches: int, seed: int) -> None:
        self.boards, self.points, self.seed = boards, points, seed
        shares = np.array([len(board.fitted) * board.area for board in boards], float)
        if not shares.any():
            raise SystemExit("there are no samples to fit: all are held out")
        self.shares = {board.size: share / shares.sum() for board, share in zip(boards, shares, strict=True)}
        self.choices = np.random.default_rng(seed).choice(len(boards), batches, p=shares / shares.sum())
        self.ranks = np.zeros(batches, int)
        for choice in range(len(boards)):
            self.ranks[self.choices == choice] = np.arange((self.choices == choice).sum())
        self.orders: dict[int, tuple[int, NDArray[Any]]] = {}

    def order(self, choice: int, epoch: int) -> NDArray[Any]:
        if self.orders.get(choice, [None])[0] != epoch:
            chance = np.random.default_rng([self.seed, choice, epoch])
            self.orders[choice] = epoch, chance.permutation(self.boards[choice].fitted)
        return self.orders[choice][1]

    def __getitem__(self, number: int) -> tuple[Size, Tensor, Tensor]:
        """The size, the rows and their views."""
        choice = int(self.choices[number])
        board = self.boards[choice]
        count = max(1, self.points // board.area)
        epochs, places = np.divmod(self.ranks[number] * count + np.arange(count), len(board.fitted))
        numbers = np.concatenate([self.order(choice, epoch)[places[epochs == epoch]] for epoch in np.unique(epochs)])
        views = np.random.default_rng([self.seed, number]).integers(len(symmetries(board.size)), size=count)
        return board.size, board.read(numbers), torch.from_numpy(views)
