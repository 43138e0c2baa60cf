#!/usr/bin/env python3
"""Packs all that the GPU's recipe needs into one archive, for a Linux machine that has only Python and PyTorch."""

import argparse
import gzip
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import teacher
from rounds import EMBEDDED, HERE, REPO, counted_games
from torch import Tensor

# A borrowed machine may take 64 MiB in all, and the repository may have to go with the archive.
LARGEST = 55 << 20
# Of a float's 23 bits, a teacher's large arrays keep the 7 that a GPU multiplies.
UNIT = 1 << 16
LARGE_ARRAY = 30_000


class Rounder(teacher.Reader):
    """Makes a copy of a network that compresses to less than half."""

    def __init__(self, content: bytes) -> None:
        super().__init__(content, "cpu", compiles=False)
        self.rounded = bytearray(content)
        self.network()

    def array(self, *shape: int) -> Tensor:
        is_binary, values = teacher.ARRAY.match(self.content, self.offset), super().array(*shape)
        if is_binary and values.numel() >= LARGE_ARRAY:
            bits = np.frombuffer(self.rounded, "<i4", values.numel(), self.offset - values.nbytes)
            bits[:] = (bits + UNIT // 2) & -UNIT
        return values


def some_records(data: Path, share: float, out: Path) -> None:
    """An even share of the archive, and the games that must stay unseen, whose copies are thereby known."""
    unseen = counted_games(data)
    with tarfile.open(data / out.name) as whole, tarfile.open(out, "w:xz") as part:
        for number, member in enumerate(whole):
            if member.isfile() and (number * share % 1 < share or Path(member.name).name in unseen):
                part.addfile(member, whole.extractfile(member))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--transformer", type=Path, required=True, help="b10c384h6nbttflrs")
    parser.add_argument("--data", type=Path, required=True, help="has cwi-pro-games.tar.xz and counted-games.tsv")
    parser.add_argument("--papan", type=Path, default=REPO / "target" / "release" / "papan")
    parser.add_argument("--out", type=Path, required=True, help="such as runs/go-gpu.tar.gz")
    parser.add_argument("--share", type=float, default=1, help="of the records")
    arguments = parser.parse_args()
    scripts = [*HERE.glob("*.py"), *HERE.glob("*.rs"), REPO / "src/nn/simd/amx.rs", REPO / "src/platform/tiles.rs"]
    scripts += [HERE.parent / "checks" / f"{name}.py" for name in ["make_problems", "built_endings", "goban"]]
    with tempfile.TemporaryDirectory() as scratch:
        records, network = arguments.data / "cwi-pro-games.tar.xz", Path(scratch) / "transformer.bin.gz"
        if arguments.share < 1:
            some_records(arguments.data, arguments.share, records := Path(scratch) / records.name)
        network.write_bytes(gzip.compress(Rounder(gzip.decompress(arguments.transformer.read_bytes())).rounded, 6))
        subprocess.run(["strip", arguments.papan, "-o", papan := Path(scratch) / "papan"], check=True)
        files = {path.relative_to(REPO).as_posix(): path for path in [*scripts, EMBEDDED]}
        files |= {"target/release/papan": papan, network.name: network}
        files |= {f"data/{path.name}": path for path in [records, arguments.data / "counted-games.tsv"]}
        with tarfile.open(arguments.out, "w:gz", dereference=True, compresslevel=6) as archive:
            for name, path in files.items():
                archive.add(path, name)
    size = arguments.out.stat().st_size
    print(f"{arguments.out} has {size / (1 << 20):.1f} MiB")
    if size > LARGEST:
        sys.exit(f"that is more than {LARGEST >> 20} MiB")


if __name__ == "__main__":
    main()
