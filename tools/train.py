#!/usr/bin/env python3
"""Rebuild the embedded weights from nothing but self-play, and the opening books.

    tools/train.py                 # everything: about six hours on two cores
    tools/train.py othello-6       # one file

Each round plays games with the best weights so far, fits new ones, and promotes them if they win a match. The work
is kept under runs/train, and the same command resumes. The results replace the files in weights/; build again to
embed them.
"""

import argparse
import gzip
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Round:
    games: int
    search: str
    """The flags that limit each search."""
    hindsight: int
    """Early weights know little, so early labels lean on how the game went."""
    reuse: int = 0
    """How many earlier rounds' games the fit also takes."""
    fit: str = "--epochs 6"
    recorded: int = 0
    """Further games of Othello that open as people's do, if any are given."""
    goes_on: bool = False
    """Whether the fit trains the best network further, and does not begin afresh."""


ROUNDS = {
    "othello-8": [
        Round(10_000, "--depth 1 --solve 8", hindsight=95),
        Round(20_000, "--depth 2 --solve 10", hindsight=90),
        Round(40_000, "--depth 3 --solve 11", hindsight=85),
        Round(80_000, "--depth 4 --solve 12", hindsight=80, reuse=1),
        Round(160_000, "--depth 4 --solve 12", hindsight=80, reuse=2),
        Round(460_000, "--depth 5 --solve 13", hindsight=75, reuse=1, fit="--epochs 1", recorded=129_000),
        Round(200_000, "--depth 6 --solve 14", hindsight=75, reuse=2, fit="--epochs 4", recorded=129_000),
    ],
    "othello-6": [
        Round(10_000, "--depth 1 --solve 8", hindsight=90),
        Round(30_000, "--depth 3 --solve 11", hindsight=80),
        Round(60_000, "--depth 5 --solve 13", hindsight=70, reuse=1),
    ],
    "othello-12": [
        Round(2_000, "--depth 1 --solve 8", hindsight=97),
        Round(2_000, "--depth 2 --solve 8", hindsight=95),
        Round(2_000, "--depth 3 --solve 10", hindsight=95, reuse=1),
    ],
    "line": [
        Round(7_000, "--nodes 1000", hindsight=85, fit="--shapes"),
        Round(10_000, "--nodes 1000", hindsight=80, reuse=1, fit="--epochs 5"),
        Round(30_000, "--nodes 1200", hindsight=70, reuse=1, fit="--epochs 3"),
        Round(70_000, "--nodes 1600", hindsight=80, reuse=1, fit="--epochs 5"),
        Round(100_000, "--nodes 1600", hindsight=88, reuse=1, fit="--epochs 2", goes_on=True),
        Round(120_000, "--nodes 1600", hindsight=88, reuse=2, fit="--epochs 2", goes_on=True),
        Round(140_000, "--nodes 1600", hindsight=88, reuse=2, fit="--epochs 2", goes_on=True),
    ],
}
# One file serves every line game, so it learns from several. Each has its share of the games; the first has the match.
LINE_BOARDS = {
    "--game gomoku --size 15": 0.2,
    "--game gomoku --size 20": 0.17,
    "--game gomoku --size 15 --rules standard": 0.2,
    "--game gomoku --size 20 --rules standard": 0.02,
    "--game renju --size 15": 0.26,
    "--game renju --size 20": 0.02,
    "--game gomoku --size 15 --rules caro": 0.06,
    "--game gomoku --size 20 --rules caro": 0.02,
    "--game gomoku --size 15 --rules caro-overline": 0.03,
    "--game gomoku --size 20 --rules caro-overline": 0.02,
}
# The flags of `papan train book`. One that grows is made in steps of so many positions, each of which is kept.
BOOKS = {
    "othello-8.book": ("--depth 20", [6000, 12_000, 18_000, 24_000]),
    "othello-6.book": ("--size 6 --perfect --nodes 5000000", []),
}


@dataclass(frozen=True)
class Trainer:
    papan: str
    home: Path
    threads: int
    scale: float
    games: list[Path]
    problems: list[Path]

    def run(self, *arguments: object) -> str:
        command = [self.papan, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def scaled(self, count: int) -> int:
        return max(2, round(count * self.scale))

    def score(self, board: list[object], candidate: Path, best: Path, folder: Path) -> float:
        """The candidate's share of the points in a match at equal nodes."""
        engines = []
        for name, net in [("candidate", candidate), ("best", best)]:
            command = [self.papan, "--net", str(net), "--nodes", "3000", "--threads", "1", "--hash", "2"]
            engines += ["--engine", shlex.join(command), "--name", name]
        match = ["--games", self.scaled(400), "--seed", 1, "--concurrency", self.threads]
        self.run("match", *board, *match, *engines, "--out", folder)
        games = [json.loads(line) for line in (folder / "games.jsonl").read_text().splitlines()]
        winners = [game.get(game["winner"]) for game in games]
        return (len(winners) + winners.count("candidate") - winners.count("best")) / (2 * len(winners))

    def openings(self, board: list[object], file: Path) -> list[object]:
        """Random moves would mostly decide a game of Gomoku by themselves."""
        if not file.exists():
            self.run("train", "openings", *board, "--count", self.scaled(200), "--nodes", 100_000, "--out", file)
        return ["--openings", file]

    def weights(self, name: str) -> Path:
        shares = LINE_BOARDS if name == "line" else {f"--game othello --size {name.split('-')[1]}": 1.0}
        boards: list[list[object]] = [[*flags.split()] for flags in shares]
        home = self.home / name
        home.mkdir(parents=True, exist_ok=True)
        best = home / "0.weights"
        self.run("train", "start", *boards[0], "--out", best)
        openings = self.openings(boards[0], home / "openings.txt") if name == "line" else ["--random-openings", 6]
        suffixes = ["-".join(["", *flags.split()[1::2]]) if len(shares) > 1 else "" for flags in shares]
        for number, plan in enumerate(ROUNDS[name], 1):
            rounds = range(number, number - plan.reuse - 1, -1)
            folders = [home / f"games-{earlier}{suffix}" for earlier in rounds for suffix in suffixes]
            candidate = home / f"{number}.weights"
            if not candidate.exists():
                search = [*plan.search.split(), "--net", best, "--threads", self.threads, "--seed", number]
                for board, share, folder in zip(boards, shares.values(), folders, strict=False):
                    games = self.scaled(round(share * plan.games))
                    self.run("train", "play", *board, *search, "--games", games, "--out", folder)
                if plan.recorded and self.games:
                    recorded = ["--games", self.scaled(plan.recorded), "--from", *self.games]
                    self.run("train", "play", *boards[0], *search, *recorded, "--out", home / f"recorded-{number}")
                folders += [folder for earlier in rounds if (folder := home / f"recorded-{earlier}").exists()]
                probes = self.scaled(1500 if number == len(ROUNDS[name]) else 150)
                fit = ["--hindsight", plan.hindsight, *plan.fit.split(), "--probes", probes, "--out", candidate]
                fit += ["--except", *self.problems] if self.problems and name == "othello-8" else []
                fit += ["--from", best, "--rate", 25] if plan.goes_on and best.stem not in ["0", "1"] else []
                self.run("train", "fit", *folders, *fit)
            score = self.score([*boards[0], *openings], candidate, best, home / f"match-{number}")
            verdict = "promoted" if score > 0.5 else "not promoted"
            print(f"{name} round {number}: {score:.1%} against round {best.stem}, {verdict}", flush=True)
            best = candidate if score > 0.5 else best
        return best

    def book(self, name: str, net: Path) -> Path:
        flags, steps = BOOKS[name]
        more = ["--games", *self.games] if self.games else []
        earlier: list[object] = []
        for number, size in enumerate([["--positions", self.scaled(step), *more] for step in steps] or [[]]):
            book = self.home / f"{name}.{number}"
            if not book.exists():
                search = [*flags.split(), "--net", net, "--threads", self.threads]
                self.run("train", "book", *search, *size, *earlier, "--out", book)
            earlier = ["--from", book]
        return book


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join([*ROUNDS, *BOOKS])} (all)")
    parser.add_argument("--papan", help="the program (built from this checkout)")
    parser.add_argument("--work", type=Path, default=REPO / "runs" / "train", help="the folder for the work")
    parser.add_argument("--out", type=Path, default=REPO / "weights", help="the folder for the results")
    parser.add_argument("--games", type=Path, nargs="+", default=[], help="people's games of 8x8 Othello")
    parser.add_argument("--problems", type=Path, nargs="+", default=[], help="its test problems, which are not learnt")
    parser.add_argument("--threads", type=int, default=os.cpu_count(), help="(one a core)")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every number of games and positions")
    args = parser.parse_args()
    if unknown := [name for name in args.names if name not in [*ROUNDS, *BOOKS]]:
        parser.error(f"there is nothing called {unknown[0]} to train")
    try:
        if not args.papan:
            subprocess.run(["cargo", "build", "--release"], cwd=REPO, check=True)
        papan = args.papan or str(REPO / "target/release/papan")
        trainer = Trainer(papan, args.work, args.threads, args.scale, args.games, args.problems)
        for folder in [args.work, args.out]:
            folder.mkdir(parents=True, exist_ok=True)
        for name in args.names or [*ROUNDS, *BOOKS]:
            if name in BOOKS:
                book = trainer.book(name, (args.out / name).with_suffix(".weights"))
                (args.out / f"{name}.gz").write_bytes(gzip.compress(book.read_bytes(), mtime=0))
            else:
                shutil.copyfile(trainer.weights(name), args.out / f"{name}.weights")
    except KeyboardInterrupt:
        sys.exit("Interrupted; the same command resumes")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
