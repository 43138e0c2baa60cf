#!/usr/bin/env python3
"""Solve Othello endgame problems, check every score and move, and time papan in turns with a peer.

    tools/endgames.py fforum-40-59.obf --first 10 --threads 1 2 --peer 'edax -n {threads} -l 60 -solve {file}'

A problem is a line of an .obf file: 64 squares, the side to move, and moves with their scores. Both programs are
timed from start to exit, and papan begins each problem with an empty table.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    line: str

    def commands(self) -> str:
        color = {"X": "b", "O": "w"}
        squares = (f"{column}{row}" for row in range(1, 9) for column in "abcdefgh")
        discs = (f"{color[cell]} {square}" for cell, square in zip(self.line, squares, strict=False) if cell in color)
        setup = f"gogui-setup {' '.join(discs)}\ngogui-setup_player {color[self.line[65]]}\n"
        # Setting the seed clears the transposition table.
        return f"papan-set seed 1\n{setup}1 papan-solve 86400\n2 papan-stats\n"

    def answers(self) -> set[str]:
        """The right replies to papan-solve."""
        scores = {move: int(score) for move, score in re.findall(r"([A-H][1-8]):([-+]?\d+)", self.line.upper())}
        best = max(scores.values())
        for_black = best if self.line[65] == "X" else -best
        result = f"{'B' if for_black > 0 else 'W'}+{abs(best)}" if best else "0"
        return {f"{result} {move}" for move, score in scores.items() if score == best}


def timed(command: list[str], text: str = "") -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def run_papan(command: list[str], problems: list[Problem], verbose: bool) -> float:
    seconds, output = timed(command, "".join(problem.commands() for problem in problems))
    answers = re.findall(r"^=1 (.*)$", output, re.MULTILINE)
    efforts = re.findall(r"^nodes (\d+)\nseconds (\S+)$", output, re.MULTILINE)
    if refusal := re.search(r"^\?.*", output, re.MULTILINE):
        sys.exit(f"papan refused a problem: {refusal[0]}")
    for number, (problem, answer, (nodes, took)) in enumerate(zip(problems, answers, efforts, strict=True), 1):
        if verbose:
            print(
                f"{number:4} {problem.line[:64].count('-'):3} empty  {answer:8} {int(nodes):15,} {float(took):8.2f} s"
            )
        if answer not in problem.answers():
            sys.exit(f"Problem {number}: papan says {answer}, not {' or '.join(sorted(problem.answers()))}")
    total = sum(int(nodes) for nodes, _ in efforts)
    print(f"papan: {len(problems)} of {len(problems)} right, {total:,} nodes, {seconds:.2f} s", flush=True)
    return seconds


def run_peer(template: str, threads: int, problems: list[Problem]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "problems.obf"
        file.write_text("".join(f"{problem.line}\n" for problem in problems))
        words = shlex.split(template)
        seconds, _ = timed([word.replace("{file}", str(file)).replace("{threads}", str(threads)) for word in words])
    print(f"peer: {seconds:.2f} s", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--first", type=int, metavar="N", help="only the first N problems")
    parser.add_argument("--threads", type=int, nargs="+", default=[1], help="each number of threads to try (1)")
    parser.add_argument("--peer", help="the peer's command line, with {file} and {threads} in it")
    parser.add_argument("--rounds", type=int, default=1, help="the medians of this many turns are compared (1)")
    parser.add_argument("--hash", default="128", metavar="MB", help="papan's table (128)")
    parser.add_argument("--papan", default="target/release/papan")
    parser.add_argument("--verbose", action="store_true", help="a line for each problem")
    args = parser.parse_args()

    ours: dict[int, list[float]] = {threads: [] for threads in args.threads}
    theirs: dict[int, list[float]] = {threads: [] for threads in args.threads}
    try:
        lines = [line for file in args.files for line in file.read_text().splitlines()]
        problems = [Problem(line) for line in lines if re.match(r"[XO-]{64} [XO]; *[A-Ha-h][1-8]:", line)][: args.first]
        if not problems or args.rounds < 1:
            sys.exit("There is nothing to solve: no problem with scored moves, or no round")
        for threads in args.threads * args.rounds:
            papan = [args.papan, "--game", "othello", "--threads", str(threads), "--hash", args.hash]
            ours[threads].append(run_papan(papan, problems, args.verbose))
            theirs[threads] += [run_peer(args.peer, threads, problems)] if args.peer else []
    except (OSError, UnicodeDecodeError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))

    def summary(times: dict[int, list[float]], threads: int) -> str:
        seconds = statistics.median(times[threads])
        return f"{seconds:.2f} s (speed-up {statistics.median(times[args.threads[0]]) / seconds:.2f})"

    for threads in args.threads:
        line = f"threads {threads}: papan {summary(ours, threads)}"
        if args.peer:
            ratio = statistics.median(ours[threads]) / statistics.median(theirs[threads])
            line += f", peer {summary(theirs, threads)}, ratio {ratio:.2f}"
        print(line)


if __name__ == "__main__":
    main()
