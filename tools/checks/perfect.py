#!/usr/bin/env python3
"""Plays 6x6 Othello against varied opponents, and fails if papan ever falls short of what it could have had.

Every move but a forced one must come with a proven value. That value may never drop, and starts no lower than the
game's, which is W+4.
"""

import argparse
import shlex
import sys

from gtp import Engine

OPPONENTS = [
    "--method random",
    "--method greedy",
    "--method alphabeta --depth 4",
    "--level 5",
    "--depth 6",
    "--depth 12",
]
PROVEN = {"b": -4, "w": 4}
BOARD = ["--game", "othello", "--size", "6", "--threads", "1"]


def play(papan: Engine, opponent: Engine, colour: str) -> tuple[list[str], float]:
    """What went wrong in one game, and papan's longest search."""
    faults, moves, assured, longest = [], [], PROVEN[colour], 0.0
    while papan.ask("gogui-rules_legal_moves"):
        mover = papan.ask("gogui-rules_side_to_move")[0]
        player, other = (papan, opponent) if mover == colour else (opponent, papan)
        moves.append(player.ask(f"genmove {mover}"))
        other.ask(f"play {mover} {moves[-1]}")
        stats = dict(line.split() for line in papan.ask("papan-stats").splitlines())
        # A forced move gets one ply.
        if player is papan and stats["depth"] != "1":
            longest = max(longest, float(stats["seconds"]))
            # Only an estimate has decimals.
            if "." in stats["value"] or int(stats["value"]) < assured:
                faults.append(f"{''.join(moves)} has the value {stats['value']}, after {assured} was proven")
            else:
                assured = int(stats["value"])
    score = papan.ask("final_score")
    if int(score[2:] or 0) * (1 if score[0].lower() == colour else -1) < assured:
        faults.append(f"{''.join(moves)} ends {score}, after {assured} was proven")
    return faults, longest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papan", default="target/release/papan", help="the program, with any flags")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    failed, longest = 0, 0.0
    for game in range(arguments.games):
        flags = f"{OPPONENTS[game // 2 % len(OPPONENTS)]} --seed {arguments.seed * arguments.games + game}"
        command = shlex.split(arguments.papan)
        with Engine(*command, *BOARD) as papan, Engine(command[0], *flags.split(), *BOARD) as opponent:
            faults, seconds = play(papan, opponent, "bw"[game % 2])
        failed, longest = failed + bool(faults), max(longest, seconds)
        print("".join(f"{flags}: {fault}\n" for fault in faults), end="")
    print(f"{arguments.games - failed} of {arguments.games} games were perfect; the longest move took {longest:.2f} s")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
