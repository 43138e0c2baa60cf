#!/usr/bin/env python3
"""Compare the nodes a second of papan and another Gomocup engine, in turns, on the same openings.

    tools/checks/nodes.py openings.txt --peer pbrain-rapfi --pattern 'Node (\\d+)([KM]?)'

An opening is a line of Gomocup offsets. Each engine's count is its own, divided by the time to its reply.
"""

import argparse
import re
import shlex
import sys
from pathlib import Path

from brain import Brain, Point

FACTORS = {"": 1, "K": 1000, "M": 1000_000}


def search(brain: Brain, moves: list[Point], pattern: str) -> tuple[int, float]:
    """The nodes and the seconds of one move."""
    _, messages, seconds = brain.move(moves)
    counts = [found for message in messages if (found := re.search(pattern, message))]
    if not counts:
        raise ValueError(f"no message matches {pattern}")
    digits, factor = (*counts[-1].groups(), "")[:2]
    return int(digits) * FACTORS[factor], seconds


def run(args: argparse.Namespace) -> None:
    engines = {
        "papan": (f"{shlex.quote(args.papan)} --protocol gomocup", r"nodes (\d+)"),
        "peer": (args.peer, args.pattern),
    }
    searches: dict[str, list[tuple[int, float]]] = {name: [] for name in engines}
    for line in filter(str.strip, args.file.read_text().splitlines()):
        numbers = [int(number) + args.size // 2 for number in line.split(",")]
        for name, (command, pattern) in engines.items():
            with Brain(command, args.size, args.rule, args.seconds) as brain:
                searches[name].append(search(brain, list(zip(numbers[::2], numbers[1::2], strict=True)), pattern))
    if not searches["papan"]:
        raise ValueError("the file holds no opening")
    ours, theirs = (sum(nodes for nodes, _ in done) / sum(took for _, took in done) for done in searches.values())
    print(f"papan {ours:,.0f} nodes a second, peer {theirs:,.0f}, ratio {ours / theirs:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--peer", required=True, metavar="COMMAND")
    parser.add_argument("--pattern", required=True, help="finds the peer's count, and any K or M, in its messages")
    parser.add_argument("--size", type=int, default=15)
    parser.add_argument("--rule", type=int, default=0, help="Gomocup's number (0)")
    parser.add_argument("--seconds", type=float, default=1, help="the time for each move (1)")
    parser.add_argument("--papan", default="target/release/papan")
    try:
        run(parser.parse_args())
    except (OSError, ValueError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
