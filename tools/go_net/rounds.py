#!/usr/bin/env python3
"""Trains weights/go.bin.gz by one of the recipes in recipes.py. The same command run again resumes.

Each round labels more samples, and fits the network to all so far. The last one is promoted if it wins a match.
"""

import argparse
import csv
import functools
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from files import write_whole
from recipes import RECIPES, Round, worst_of
from relabel import Relabeller

HERE = Path(__file__).resolve().parent
REPO = HERE.parent.parent
EMBEDDED = REPO / "weights" / "go.bin.gz"
# The boards of a promotion match, and the games on each.
TRIALS = {9: 40, 19: 30}
# Much less would favour a small network that is the weaker at the times that people play with.
TRIAL_TIME = ["--move-time", "0.15"]
PROBLEMS = 6000
# Without these, glibc hands every large tensor back to the system, which costs a tenth of the time.
MEMORY = {"MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_MMAP_THRESHOLD_": "33000000", "MALLOC_ARENA_MAX": "1"}
UNFINISHED = 3
# So many runs of papan find positions at once, since the last batches of each leave cores idle.
FINDERS = 3
# They must not keep the GPU waiting for Python.
POLITELY = ["nice", "-n", "19"] if shutil.which("nice") else []


def counted_games(data: Path) -> set[str]:
    with (data / "counted-games.tsv").open(encoding="utf-8-sig") as table:
        return {row["file"] for row in csv.DictReader(table, delimiter="\t")}


def unpack(data: Path, work: Path) -> None:
    """The records, and apart from them those that test the count and so must stay unseen."""
    if not (work / "counted").exists():
        partial = work / "counted.partial"
        partial.mkdir(exist_ok=True)
        subprocess.run(["tar", "-xf", data / "cwi-pro-games.tar.xz", "-C", work], check=True)
        for name in counted_games(data):
            shutil.copy(work / "cwi-games" / name, partial)
        partial.rename(work / "counted")


class Training:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.work = arguments, arguments.work
        self.start = time.monotonic()
        self.deadline = self.start + arguments.seconds
        self.threads = ["--threads", str(arguments.threads)]
        self.work.mkdir(parents=True, exist_ok=True)
        self.files = {"large": arguments.large, "transformer": arguments.transformer}
        self.files |= {name: self.work / name for name in ["samples", "raw", "problems", "counted"]}
        self.files |= {"records": self.work / "cwi-games", "embedded": self.work / "embedded.bin.gz"}
        self.files |= {f"round_{number}": self.network(number) for number in range(len(RECIPES[arguments.recipe]) + 1)}
        # A promotion replaces the embedded network, and samples must not change their player when a run resumes.
        if not self.files["embedded"].exists():
            write_whole(self.files["embedded"], EMBEDDED.read_bytes())
        if arguments.start:
            self.network(arguments.first - 1).parent.mkdir(exist_ok=True)
            write_whole(self.network(arguments.first - 1), arguments.start.read_bytes())
        unpack(arguments.data, self.work)

    def make_problems(self) -> None:
        if not self.files["problems"].exists():
            partial = self.files["problems"].with_suffix(".partial")
            self.run(sys.executable, HERE.parent / "checks" / "make_problems.py", partial, str(self.scaled(PROBLEMS)))
            partial.rename(self.files["problems"])

    def scaled(self, count: int) -> int:
        return math.ceil(count * float(self.arguments.scale))

    def network(self, number: int) -> Path:
        path: Path = self.work / f"round-{number}" / "go.bin.gz"
        return path

    def time_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise subprocess.TimeoutExpired("", 0)
        return float(left)

    def say(self, news: str) -> None:
        print(f"At {time.monotonic() - self.start:.0f} s: {news}", flush=True)

    def run(self, *command: str | Path, until: float = math.inf) -> None:
        """Every command here resumes, so one that is killed loses little. It is no fault to be killed at `until`."""
        left = min(self.time_left(), until - time.monotonic())
        try:
            subprocess.run(command, check=True, env=os.environ | MEMORY, timeout=left if left < math.inf else None)
        except subprocess.TimeoutExpired:
            self.time_left()

    def due(self, number: int) -> float:
        """When a round's fit ends under --finish-in, and with it the labelling for the next."""
        if number < self.arguments.first:
            return math.inf
        return float(self.start + RECIPES[self.arguments.recipe][number - 1].due * self.arguments.hurry)

    def words(self, flags: str) -> list[str]:
        flags = re.sub(r"(--games|--steps|--positions) (\d+)", lambda n: f"{n[1]} {self.scaled(int(n[2]))}", flags)
        return [word.format_map(self.files) for word in flags.split()]

    def label(self, flags: str, out: Path, until: float) -> None:
        """Waits for any network or problems that are still being made."""
        needed = [self.files[name] for name in re.findall(r"{(round_\d+|problems)}", flags)]
        while time.monotonic() < until and not all(path.exists() for path in needed):
            time.sleep(min(1, self.time_left()))
        if time.monotonic() < until:
            command = [*POLITELY, self.arguments.papan, "train", "label", *self.words(flags), *self.threads]
            self.run(*command, "--out", out, until=until)
            self.say(f"{out.name} is {'found' if time.monotonic() < until else 'cut short'}")

    @functools.cached_property
    def relabeller(self) -> Relabeller:
        return Relabeller(self.files["transformer"], self.arguments.eager)

    def relabel(self, name: str, raw: Future[None], until: float) -> None:
        relabeller = self.relabeller
        raw.result()
        count, start = 0, time.monotonic()
        batches = relabeller.files(self.files["raw"] / name, self.files["samples"] / name)
        while time.monotonic() < until and (more := next(batches, None)) is not None:
            count += more
            self.time_left()
        self.say(f"{name} has {count} new labels, made in {time.monotonic() - start:.0f} s")

    def relabel_worst(self, name: str, percent: int, student: Path) -> None:
        samples = self.files["samples"]
        nets = ["--net", self.files["transformer"], "--student", student, "--worst", str(percent)]
        places = [samples / name, "--out", samples / worst_of(name)]
        self.run(sys.executable, HERE / "relabel.py", *places, *nets, *self.threads)
        self.say(f"the worst of {name} has new labels")

    def fit(self, number: int, plan: Round) -> None:
        samples, plans = self.files["samples"], RECIPES[self.arguments.recipe]
        so_far = [name for past in plans[:number] for name in past.folders()]
        # A machine that was given only the last round's network lacks the earlier samples.
        present = [name for name in dict.fromkeys(so_far) if any((samples / name).glob("*.samples"))]
        folders = [samples / name for name in present for _ in range(plan.count(name))]
        words = [*self.words(plan.fit), "--seed", str(number), *self.threads, *["--eager"] * self.arguments.eager]
        if self.network(number - 1).exists():
            words += ["--start", str(self.network(number - 1))]
        words += ["--seconds", str(self.due(number) - time.monotonic())]
        words += [*shlex.split(self.arguments.fit), "--out", str(self.network(number).parent)]
        self.run(sys.executable, HERE / "fit.py", *folders, *words)
        self.say(f"round {number} is fitted")

    def trial(self, candidate: Path, best: Path) -> float:
        """The candidate's share of the points at equal time."""
        engines, winners = [], []
        for name, net in [("candidate", candidate), ("best", best)]:
            engines += [
                "--engine",
                shlex.join([self.arguments.papan, "--net", str(net), "--threads", "1", *TRIAL_TIME]),
            ]
            engines += ["--name", name]
        for size, games in TRIALS.items():
            folder = candidate.parent / f"trial-{size}"
            match = f"--size {size} --komi 7 --games {self.scaled(games)} --random-openings 2 --seed 1"
            # A network that has learnt little may never pass.
            match += f" --move-limit {self.arguments.move_limit or 2 * size * size}"
            places: list[str | Path] = ["--concurrency", self.threads[1], "--out", folder]
            self.run(self.arguments.papan, "match", *match.split(), *engines, *places)
            played = map(json.loads, (folder / "games.jsonl").read_text().splitlines())
            winners += [game.get(game["winner"]) for game in played]
        return (len(winners) + winners.count("candidate") - winners.count("best")) / (2 * len(winners))

    def rounds(self) -> None:
        plans = list(enumerate(RECIPES[self.arguments.recipe][: self.arguments.rounds], 1))[self.arguments.first - 1 :]
        to_fit = {number: plan for number, plan in plans if not self.network(number).exists()}
        # While one round is fitted, the processor finds positions for the next ones, and the teacher labels them.
        with ThreadPoolExecutor(1) as maker, ThreadPoolExecutor(FINDERS) as finders, ThreadPoolExecutor(1) as teacher:
            try:
                maker.submit(self.make_problems).add_done_callback(self.stop_if_failed)
                labelled = {}
                for number, plan in to_fit.items():
                    until = self.due(number - 1)
                    for name, flags in plan.label.items():
                        labelled[name] = finders.submit(self.label, flags, self.files["samples"] / name, until)
                    for name, flags in plan.raw.items():
                        raw = finders.submit(self.label, flags, self.files["raw"] / name, until)
                        labelled[name] = teacher.submit(self.relabel, name, raw, until)
                for task in labelled.values():
                    task.add_done_callback(self.stop_if_failed)
                for number, plan in to_fit.items():
                    for name in plan.label | plan.raw:
                        labelled[name].result()
                    for name, percent in plan.worst.items():
                        self.relabel_worst(name, percent, self.network(number - 1))
                    self.fit(number, plan)
                self.promote(plans[-1][0])
            finally:
                self.deadline = 0

    def stop_if_failed(self, task: Future[None]) -> None:
        if self.deadline and (failure := task.exception()) and not isinstance(failure, subprocess.TimeoutExpired):
            self.say(f"stopping, because of {failure!r}")
            self.deadline = 0

    def promote(self, number: int) -> None:
        score = self.trial(self.network(number), EMBEDDED)
        self.say(f"round {number} scores {score:.1%} against the embedded network")
        if score > 0.5:
            shutil.copy(self.network(number), self.arguments.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recipe", choices=RECIPES, default="cpu")
    parser.add_argument("--large", type=Path, help="the teacher of most samples on a processor: g170e-b10c128")
    parser.add_argument("--transformer", type=Path, help="the best teacher: b10c384h6nbttflrs [default: as --large]")
    parser.add_argument("--small", help=argparse.SUPPRESS)
    parser.add_argument("--data", type=Path, required=True, help="has cwi-pro-games.tar.xz and counted-games.tsv")
    parser.add_argument("--start", type=Path, metavar="FILE", help="go on from this network, and not from nothing")
    parser.add_argument("--first", type=int, default=1, metavar="ROUND", help="begin there, from --start")
    parser.add_argument("--scale", type=float, default=1, help="the factor of the games, positions and steps")
    parser.add_argument("--fit", default="", metavar="FLAGS", help="flags of fit.py that override the recipe's")
    parser.add_argument("--move-limit", type=int, help="of a promotion game [default: twice the board's points]")
    parser.add_argument("--rounds", type=int, help="stop after so many")
    parser.add_argument("--seconds", type=float, default=math.inf, help=f"stop then, with the status {UNFINISHED}")
    parser.add_argument(
        "--finish-in",
        dest="hurry",
        type=float,
        default=math.inf,
        metavar="SECONDS",
        help="cut labelling short and skip steps of the fits as needed, to have the last network by then",
    )
    parser.add_argument("--eager", action="store_true", help="on a GPU, do not compile the networks")
    parser.add_argument("--papan", default=str(REPO / "target" / "release" / "papan"))
    parser.add_argument("--work", type=Path, default=REPO / "runs" / "go")
    parser.add_argument("--out", type=Path, default=EMBEDDED, help="where a network that wins is copied to")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    arguments.transformer = arguments.transformer or arguments.large
    if not (arguments.large if arguments.recipe == "cpu" else arguments.transformer):
        parser.error(f"this recipe needs {'--large' if arguments.recipe == 'cpu' else '--transformer'}")
    if not 1 <= arguments.first <= len(RECIPES[arguments.recipe]):
        parser.error(f"this recipe has rounds 1 to {len(RECIPES[arguments.recipe])}")
    if arguments.first > 1 and not arguments.start:
        parser.error("--first needs --start")
    if not arguments.scale > 0:
        parser.error("--scale must be above 0")
    try:
        Training(arguments).rounds()
    except subprocess.TimeoutExpired:
        print("The time is up. The same command resumes.", file=sys.stderr)
        sys.exit(UNFINISHED)
    except subprocess.CalledProcessError as error:
        sys.exit(f"this failed: {shlex.join(map(str, error.cmd))}")


if __name__ == "__main__":
    main()
