#!/usr/bin/env python3
"""The recipe of weights/go.bin.gz. The same command run again resumes.

Each round labels more samples, fits the last round's network to all samples so far, and promotes it if it wins a match.
"""

import argparse
import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPO = HERE.parent.parent


@dataclass(frozen=True)
class Round:
    samples: dict[str, str]
    """Folders, and the flags of `papan train label` that fill them. An earlier round's folder may grow."""
    steps: int
    rate: float


RECORDS = "--records {records} --except {counted}"
ODD_BOARDS = ["5", "6", "7", "8", "11", "12x7", "13x9", "7x10"]
ROUNDS = [
    Round(
        {
            "play-9": "--net {small} --size 9 --games 1000",
            "play-9-b10": "--net {large} --size 9 --games 500 --seed 1",
            "play-13": "--net {small} --size 13 --games 150",
            "play-19": "--net {small} --games 50",
            "records-19": f"--net {{small}} {RECORDS} --shard 1/24",
        },
        steps=1000,
        rate=0.012,
    ),
    Round({}, steps=4000, rate=0.008),
    Round(
        {
            **{f"play-{size}": f"--net {{small}} --size {size} --games 100 --seed 2" for size in ODD_BOARDS},
            "play-13": "--net {small} --size 13 --games 400",
            "play-23": "--net {small} --size 23 --games 20",
            "student-9": "--net {large} --player {round_1} --size 9 --games 1500 --seed 2",
            "student-19": "--net {small} --player {round_1} --games 100 --seed 2",
            "records-19-b10": f"--net {{large}} {RECORDS} --positions 4 --seed 1 --shard 1/6",
            "endings-19": f"--net {{large}} {RECORDS} --positions 0 --seed 3 --shard 1/2",
            "student-9-2": "--net {large} --player {round_2} --size 9 --games 3000 --seed 4",
            "student-13-2": "--net {large} --player {round_2} --size 13 --games 400 --seed 4",
            "student-19-2": "--net {small} --player {round_2} --games 250 --seed 4",
            "records-19-2": f"--net {{small}} {RECORDS} --positions 5 --seed 4 --shard 1/2",
        },
        steps=21_000,
        rate=0.007,
    ),
]
# The boards of a promotion match, and the games on each.
TRIALS = {9: 100, 19: 20}


def unpack(data: Path, work: Path) -> dict[str, Path]:
    """The records, and apart from them those that test the count and so must stay unseen."""
    records, counted = work / "cwi-games", work / "counted"
    if not counted.exists():
        with tarfile.open(data / "cwi-pro-games.tar.xz") as archive:
            archive.extractall(work, filter="data")
        partial = work / "counted.partial"
        partial.mkdir(exist_ok=True)
        with (data / "counted-games.tsv").open() as table:
            for row in csv.DictReader(table, delimiter="\t"):
                shutil.copy(records / row["file"], partial)
        partial.rename(counted)
    return {"records": records, "counted": counted}


def trial(arguments: argparse.Namespace, candidate: Path, best: Path) -> float:
    """The candidate's share of the points at equal visits."""
    engines, winners = [], []
    for name, net in [("candidate", candidate), ("best", best)]:
        engines += ["--engine", shlex.join([arguments.papan, "--net", str(net), "--nodes", "16", "--threads", "1"])]
        engines += ["--name", name]
    for size, games in TRIALS.items():
        folder = candidate.parent / f"trial-{size}"
        match = f"--size {size} --komi 7 --games {games} --random-openings 2 --seed 1 --concurrency {arguments.threads}"
        subprocess.run([arguments.papan, "match", *match.split(), *engines, "--out", folder], check=True)
        played = map(json.loads, (folder / "games.jsonl").read_text().splitlines())
        winners += [game.get(game["winner"]) for game in played]
    return (len(winners) + winners.count("candidate") - winners.count("best")) / (2 * len(winners))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", type=Path, required=True, help="the quick teacher: g170-b6c96")
    parser.add_argument("--large", type=Path, required=True, help="the better teacher: g170e-b10c128")
    parser.add_argument("--data", type=Path, required=True, help="has cwi-pro-games.tar.xz and counted-games.tsv")
    parser.add_argument("--papan", default=str(REPO / "target" / "release" / "papan"))
    parser.add_argument("--work", type=Path, default=REPO / "runs" / "go")
    parser.add_argument("--out", type=Path, default=REPO / "weights" / "go.bin.gz")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    work, threads = arguments.work, ["--threads", str(arguments.threads)]
    work.mkdir(parents=True, exist_ok=True)
    files = {"small": arguments.small, "large": arguments.large, **unpack(arguments.data, work)}
    best: Path | None = None
    for number, plan in enumerate(ROUNDS, 1):
        folder = work / f"round-{number}"
        network = files[f"round_{number}"] = folder / "go.bin.gz"
        if not network.exists():
            for name, flags in plan.samples.items():
                label = [word.format_map(files) for word in flags.split()]
                out = ["--out", work / "samples" / name]
                subprocess.run([arguments.papan, "train", "label", *label, *threads, *out], check=True)
            fit = [HERE / "fit.py", work / "samples", "--out", folder, *threads]
            fit += f"--steps {plan.steps} --rate {plan.rate} --seed {number if best else 0}".split()
            fit += ["--start", files[f"round_{number - 1}"]] if best else []
            # Without these, glibc hands every large tensor back to the system, which costs a tenth of the time.
            memory = {"MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_MMAP_THRESHOLD_": "33000000"}
            subprocess.run([sys.executable, *fit], check=True, env=os.environ | memory)
        score = trial(arguments, network, best) if best else 1
        print(f"Round {number}" + (f" scores {score:.1%} against {best.parent.name}" if best else ""), flush=True)
        best = network if score > 0.5 else best
    assert best
    shutil.copy(best, arguments.out)


if __name__ == "__main__":
    main()
