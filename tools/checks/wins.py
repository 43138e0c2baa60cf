#!/usr/bin/env python3
"""Prove forced wins of Gomoku or Renju, and then play each out against a Gomocup engine's defence.

    tools/checks/wins.py forced-wins.txt --seconds 1 --at-least 147 --defender pbrain-rapfi

A problem is a line `black stones;white stones;B or W;...` on 15x15, and the player who is named moves and wins. Each
begins with an empty table, on one thread. In the game that follows, every move of papan's comes from a new proof.
"""

import argparse
import sys
import time
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path

from brain import Brain, Point
from gtp import Engine

SIZE = 15
COLUMNS = "ABCDEFGHJKLMNOP"
SECONDS_IN_A_GAME = 60


@dataclass(frozen=True)
class Problem:
    black: list[str]
    white: list[str]
    attacker: str

    def pose(self, papan: Engine) -> None:
        stones = [f"b {stone}" for stone in self.black] + [f"w {stone}" for stone in self.white]
        papan.ask(f"gogui-setup {' '.join(stones)}")
        papan.ask(f"gogui-setup_player {self.attacker}")
        # Setting the seed clears the transposition table.
        papan.ask("papan-set seed 1")

    def winning_move(self, papan: Engine, seconds: float) -> str | None:
        result, _, move = papan.ask(f"papan-solve {seconds}").partition(" ")
        if result not in ["unknown", f"{self.attacker}+"]:
            sys.exit(f"papan says {result} of a position that {self.attacker} wins")
        return move or None

    def is_won(self, papan: Engine, defender: Brain) -> bool:
        moves = [point(stone) for stone in chain(*zip_longest(self.black, self.white)) if stone]
        while (result := papan.ask("gogui-rules_final_result")) == "unknown":
            if papan.ask("gogui-rules_side_to_move")[0].upper() == self.attacker:
                move, color = self.winning_move(papan, SECONDS_IN_A_GAME), self.attacker
            else:
                (x, y), *_ = defender.move(moves)
                move, color = f"{COLUMNS[x]}{SIZE - y}", "W" if self.attacker == "B" else "B"
            if move is None:
                return False
            papan.ask(f"play {color} {move}")
            moves.append(point(move))
        return result[0].upper() == self.attacker


def point(vertex: str) -> Point:
    return COLUMNS.index(vertex[0].upper()), SIZE - int(vertex[1:])


def run(args: argparse.Namespace) -> None:
    fields = [line.split(";") for line in args.file.read_text().splitlines() if line.count(";") >= 2]
    problems = [Problem(black.split(), white.split(), attacker) for black, white, attacker, *_ in fields]
    times: list[float] = []
    won = 0
    with (
        Engine(args.papan, "--game", args.game, "--threads", "1", "--hash", "64") as papan,
        Brain(args.defender, SIZE, 4 if args.game == "renju" else 0, 0.1) if args.defender else nullcontext() as peer,
    ):
        for number, problem in enumerate(problems, 1):
            problem.pose(papan)
            start = time.perf_counter()
            if not problem.winning_move(papan, args.seconds):
                print(f"{number}: not proven", flush=True)
                continue
            times.append(time.perf_counter() - start)
            if peer and problem.is_won(papan, peer):
                won += 1
            elif peer:
                print(f"{number}: proven, but not won", flush=True)
    print(
        f"{len(times)} of {len(problems)} proven, in {sum(times):.2f} s; the slowest took {max(times, default=0):.2f} s"
    )
    if args.defender:
        print(f"{won} of {len(times)} won against the defender")
    if len(times) < args.at_least or (args.defender and won < len(times)):
        sys.exit("That is too few")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--game", choices=["gomoku", "renju"], default="gomoku")
    parser.add_argument("--seconds", type=float, default=1, help="the time for each proof (1)")
    parser.add_argument("--at-least", type=int, default=1, metavar="N", help="fail with fewer proofs than this (1)")
    parser.add_argument("--defender", metavar="COMMAND", help="a Gomocup engine, which gets 0.1 s a move")
    parser.add_argument("--papan", default="target/release/papan")
    try:
        run(parser.parse_args())
    except (OSError, ValueError, AssertionError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
