#!/usr/bin/env python3
"""Labels samples again by another teacher, on a GPU if there is one. The same command run again resumes.

A sample holds the inputs that papan made, so nothing here knows the rules of Go.
"""

import argparse
import itertools
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import samples
import teacher
import torch
from files import write_whole
from losses import log_chances, losses, possible_outcomes, total
from model import Outputs
from network_file import restore
from numpy.typing import NDArray
from samples import ILLEGAL, Batch, File
from torch import Tensor

# In a batch, over all its boards.
POINTS = {"cuda": 400_000, "cpu": 1500}


def labels(outputs: Outputs, batch: Batch) -> dict[str, Tensor]:
    """The fields of a sample, as src/train/go/samples.rs makes them of a network's outputs."""
    outcome = log_chances(outputs.outcome, possible_outcomes(batch)).exp()
    # A game without a result counts as a score of zero.
    (score, spread, lead), counts = outputs.points.unbind(1), 1 - outcome[:, 2]
    deviation = ((score**2 + spread**2) * counts - (score * counts) ** 2).clamp_min(0).sqrt()
    policy = (-16 * log_chances(outputs.policy, batch.legal)).round().clamp_max(ILLEGAL - 1)
    return {
        "values": torch.cat([outcome, torch.stack([score * counts, deviation, lead * counts], 1)], 1),
        "policy": policy.masked_fill(~batch.legal, ILLEGAL).to(torch.uint8),
        "ownership": (127 * outputs.ownership.tanh()).round().to(torch.int8),
    }


class Relabeller:
    def __init__(self, net: Path, eager: bool = False) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.name, self.network = teacher.read(net, self.device, compiles=self.device == "cuda" and not eager)
        self.student: teacher.Teacher | None = None
        self.percent, self.note = 100.0, f",relabelled={self.name}"

    def keep_to_worst(self, student: Path, percent: float) -> None:
        """Keeps only the samples on whose present labels the student errs most."""
        self.student, self.percent = restore(student.read_bytes()).to(self.device), percent
        self.note = f",worst={percent:g}{self.note}"

    @torch.no_grad()
    def in_batches(self, rows: NDArray[Any], work: Callable[[Batch], dict[str, Tensor]]) -> dict[str, NDArray[Any]]:
        count = min(len(rows), math.ceil(rows["ownership"].size / POINTS[self.device]))
        parts = samples.as_rows(rows).to(self.device).tensor_split(count)
        results = [work(samples.batch(part, rows["planes"].shape[1:])) for part in parts]
        return {name: torch.cat([result[name] for result in results]).cpu().numpy() for name in results[0]}

    def relabelled(self, rows: NDArray[Any]) -> NDArray[Any]:
        if student := self.student:
            loss = self.in_batches(rows, lambda batch: {"": total(losses(student(batch.planes, batch.globals), batch))})
            rows = rows[np.sort(np.argsort(-loss[""])[: math.ceil(len(rows) * self.percent / 100)])]
        found = self.in_batches(rows, lambda batch: labels(self.network(batch.planes, batch.globals), batch))
        if not np.isfinite(found["values"]).all():
            raise SystemExit("the teacher's values are not finite")
        rows = rows.view(np.uint8).copy().view(rows.dtype)
        for name, field in found.items():
            rows[name] = field
        return rows

    def files(self, folder: Path, out: Path) -> Iterator[int]:
        """Makes the files that `out` lacks, and yields how many samples each has."""
        torch.set_flush_denormal(True)
        for source in samples.paths(folder):
            file, target = File.read(source), out / source.relative_to(folder)
            if target.exists():
                done = File.read(target)
                if done.recipe != file.recipe + self.note:
                    raise SystemExit(f"{target} is of another run: {done.recipe}")
                if done.games == file.games:
                    continue
            rows = self.relabelled(file.samples) if len(file.samples) else file.samples
            target.parent.mkdir(parents=True, exist_ok=True)
            write_whole(target, File(file.games, file.recipe + self.note, rows).encode())
            yield len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", type=Path, help="a folder of samples")
    parser.add_argument("--net", type=Path, required=True, help="the teacher: a gzipped KataGo network")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the new samples")
    parser.add_argument("--student", type=Path, help="a fit's go.bin.gz: keep only the samples where it errs most")
    parser.add_argument("--worst", type=float, default=5, metavar="PERCENT", help="how many of them [default: 5]")
    parser.add_argument("--eager", action="store_true", help="on a GPU, do not compile the teacher")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    if not 0 < arguments.worst <= 100:
        parser.error("--worst must be above 0, and at most 100")
    torch.set_num_threads(arguments.threads)
    relabeller = Relabeller(arguments.net, arguments.eager)
    if arguments.student:
        relabeller.keep_to_worst(arguments.student, arguments.worst)
    for count in itertools.accumulate(relabeller.files(arguments.samples, arguments.out)):
        print(f"{count} samples", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
