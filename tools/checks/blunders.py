#!/usr/bin/env python3
"""Plants blunders at known moves of papan's own games, and counts those that `papan review` prints.

In Go a blunder is a pass or a move on a corner's point, early in the game: it wastes a move whatever a network says.
In Othello it is a move that a search to depth 12 finds at least eight discs short of the best, so these are
model-labelled. In the line games it is a move after which `papan-solve` proves a loss, from a position that a
search of 200,000 nodes does not think lost.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gtp import Engine

KINDS = ["go", "othello", "gomoku", "renju", "tictactoe"]
LEAST_DISCS = 8
Chooser = Callable[[Engine, str, random.Random], str | None]


def legal_moves(engine: Engine) -> list[str]:
    return engine.ask("gogui-rules_legal_moves").upper().split()


def values(engine: Engine, limit: str, amount: int) -> list[tuple[str, float]]:
    engine.ask("papan-set nodes none")
    engine.ask(f"papan-set {limit} {amount}")
    rows = [row.split() for row in engine.ask("papan-explain").splitlines()]
    engine.ask(f"papan-set {limit} none")
    return [(row[0], float(row[1])) for row in rows]


def wasted_move(engine: Engine, _: str, chance: random.Random) -> str:
    size = int(engine.ask("gogui-rules_board_size"))
    corners = {f"{column}{row}" for column in ("A", "ABCDEFGHJKLMNOPQRST"[size - 1]) for row in (1, size)}
    return chance.choice([*sorted(corners & set(legal_moves(engine))), "pass"])


def costly_move(engine: Engine, _: str, chance: random.Random) -> str | None:
    rated = values(engine, "depth", 12)
    costly = [move for move, value in rated if value <= rated[0][1] - LEAST_DISCS]
    return chance.choice(costly) if costly else None


def losing_move(engine: Engine, color: str, chance: random.Random) -> str | None:
    engine.ask("papan-set nodes 200000")
    engine.ask(f"genmove {color}")
    value = re.search(r"^value (\S+)", engine.ask("papan-stats"), re.MULTILINE)
    engine.ask("undo")
    if not value or float(value[1]) < -200:
        return None
    moves = legal_moves(engine)
    for move in chance.sample(moves, min(3, len(moves))):
        engine.ask(f"play {color} {move}")
        result = engine.ask("papan-solve 0.3")
        engine.ask("undo")
        if result.startswith("W+" if color == "black" else "B+"):
            return move
    return None


def plan(kind: str, number: int, chance: random.Random) -> tuple[str, int, Chooser, list[int], int]:
    """The flags, the handicap, how to blunder, from which moves on to try, and the game's length."""
    if kind == "go":
        size = (9, 13, 19)[number % 3]
        handicap = chance.randint(2, 4 if size == 9 else 9) if number % 2 else 0
        area = size * size
        return f"--size {size} --nodes 24", handicap, wasted_move, chance.sample(range(2, area // 4, 3), 3), area // 2
    if kind == "othello":
        return "--nodes 5000", 0, costly_move, chance.sample(range(8, 50, 3), 3), 60
    if kind == "tictactoe":
        flags = ("--size 3", "--size 4 --line 3", "--size 6 --line 4")[number % 3]
        return f"{flags} --nodes 5000", 0, losing_move, [chance.randint(2, 4)], 36
    return "--nodes 5000", 0, losing_move, [chance.randint(5, 16)], 80


def planted_game(papan: str, kind: str, number: int, seed: int, path: Path) -> list[int]:
    """Plays a game, and returns the numbers of its blunders."""
    chance = random.Random(f"{kind} {number} {seed}")
    flags, handicap, choose, due, length = plan(kind, number, chance)
    planted: list[int] = []
    common = ["--game", kind, "--threads", "1", "--resign", "off", "--seed", str(chance.getrandbits(32))]
    with Engine(papan, *common, *flags.split()) as engine:
        if handicap:
            engine.ask(f"fixed_handicap {handicap}")
            engine.ask("komi 0.5")
        for move_number in range(1, length + 1):
            if not legal_moves(engine):
                break
            color = engine.ask("gogui-rules_side_to_move")
            is_due = sum(move_number >= first for first in due) > len(planted)
            blunder = choose(engine, color, chance) if is_due else None
            engine.ask(f"papan-set nodes {flags.split()[-1]}")
            if blunder:
                planted.append(move_number)
            engine.ask(f"play {color} {blunder}" if blunder else f"genmove {color}")
        engine.ask(f"printsgf {path}")
    return planted


def check_game(arguments: argparse.Namespace, kind: str, number: int) -> tuple[int, int]:
    """How many blunders were found, and how many planted."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "game.sgf")
        attempts = (planted_game(arguments.papan, kind, number, arguments.seed * 1000 + n, path) for n in range(1000))
        planted = next(filter(None, attempts))
        command = [arguments.papan, "review", str(path), "--threads", "1", *arguments.effort.split()]
        review = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        missed = set(planted) - {int(found) for found in re.findall(r"^  Move (\d+),", review, re.MULTILINE)}
        if missed:
            print(f"Missed move {sorted(missed)} of {' '.join(path.read_text().split())}", file=sys.stderr)
    return len(planted) - len(missed), len(planted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papan")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--games", type=int, default=30, help="of each kind")
    parser.add_argument("--effort", default="--move-time 0.03", help="flags for the review")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--concurrency", type=int, default=2)
    arguments = parser.parse_args()
    passes = True
    for kind in arguments.kinds:
        with ThreadPoolExecutor(arguments.concurrency) as pool:
            jobs = [pool.submit(check_game, arguments, kind, number) for number in range(arguments.games)]
        found, planted = (sum(column) for column in zip(*(job.result() for job in jobs), strict=True))
        print(f"{kind}: {found} of {planted} blunders in {arguments.games} games", flush=True)
        passes &= found >= 0.9 * planted
    sys.exit(0 if passes else "Fewer than 90% were found")


if __name__ == "__main__":
    main()
