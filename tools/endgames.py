#!/usr/bin/env python3
"""Solve Othello endgame problems, check every score and move, and time papan in turns with a peer.

    tools/endgames.py fforum-40-59.obf --first 10 --threads 1 2 --peer 'edax -n {threads} -l 60 -solve {file}'

A problem is a line of an .obf file: 64 squares, the side to move, and moves with their scores. With --empties, the
files hold games instead, one line of moves for each, and papan's scores are checked against the peer's. Both programs
are timed from start to exit, and papan begins each problem with an empty table.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from subprocess import PIPE


@dataclass(frozen=True)
class Problem:
    line: str

    def setup(self) -> str:
        color = {"X": "b", "O": "w"}
        squares = (f"{column}{row}" for row in range(1, 9) for column in "abcdefgh")
        discs = (f"{color[cell]} {square}" for cell, square in zip(self.line, squares, strict=False) if cell in color)
        setup = f"gogui-setup {' '.join(discs)}\ngogui-setup_player {color[self.line[65]]}\n"
        # Setting the seed clears the transposition table.
        return f"papan-set seed 1\n{setup}"

    def result(self, score: int) -> str:
        """A score of the side to move, as papan-solve gives it."""
        for_black = score if self.line[65] == "X" else -score
        return f"{'B' if for_black > 0 else 'W'}+{abs(score)}" if score else "0"

    def scores(self) -> dict[str, int]:
        return {move: int(score) for move, score in re.findall(r"([A-H][1-8]):([-+]?\d+)", self.line.upper())}

    def answers(self) -> set[str]:
        """The right replies to papan-solve, if the line has them."""
        scores = self.scores()
        return {f"{self.result(score)} {move}" for move, score in scores.items() if score == max(scores.values())}


def endings(papan: str, games: list[str], fewest: int, most: int) -> Iterator[Problem]:
    """A position of each game, with each number of empty squares in turn, unless the game has no choice there."""
    for number, game in enumerate(games):
        plies = 60 - fewest - number % (most - fewest + 1)
        moves = re.findall(r"[a-h][1-8]", game.lower())[:plies]
        with subprocess.Popen([papan, "--game", "othello"], stdin=PIPE, stdout=PIPE, text=True) as process:
            for move in moves:
                ask(process, f"play {ask(process, 'gogui-rules_side_to_move')} {move}")
            cells = "".join(reversed(ask(process, "gogui-rules_board").split())).replace(".", "-")
            mover = "X" if ask(process, "gogui-rules_side_to_move") == "black" else "O"
            if len(moves) == plies and len(ask(process, "gogui-rules_legal_moves").split()) > 1:
                yield Problem(f"{cells} {mover};")


def ask(process: subprocess.Popen[str], command: str) -> str:
    assert process.stdin and process.stdout
    print(command, file=process.stdin, flush=True)
    reply = "".join(takewhile(str.strip, process.stdout))
    if not reply.startswith("="):
        sys.exit(f"papan refused '{command}': {reply}")
    return reply[1:].strip()


def timed(command: list[str], text: str = "") -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout
    return time.perf_counter() - start, output


def run_papan(command: list[str], problems: list[Problem], verbose: bool) -> tuple[float, list[str]]:
    seconds, output = timed(command, "".join(f"{one.setup()}1 papan-solve 86400\n2 papan-stats\n" for one in problems))
    answers = re.findall(r"^=1 (.*)$", output, re.MULTILINE)
    efforts = re.findall(r"^nodes (\d+)\nseconds (\S+)$", output, re.MULTILINE)
    if refusal := re.search(r"^\?.*", output, re.MULTILINE):
        sys.exit(f"papan refused a problem: {refusal[0]}")
    for number, (problem, answer, (nodes, took)) in enumerate(zip(problems, answers, efforts, strict=True), 1):
        if verbose:
            print(
                f"{number:4} {problem.line[:64].count('-'):3} empty  {answer:8} {int(nodes):15,} {float(took):8.2f} s"
            )
        if problem.answers() and answer not in problem.answers():
            sys.exit(f"Problem {number}: papan says {answer}, not {' or '.join(sorted(problem.answers()))}")
    total = sum(int(nodes) for nodes, _ in efforts)
    right = sum(bool(problem.answers()) for problem in problems)
    print(f"papan: {len(problems)} solved, {right} known to be right, {total:,} nodes, {seconds:.2f} s", flush=True)
    return seconds, [answer.split()[0] for answer in answers]


def choose(command: list[str], problems: list[Problem]) -> None:
    """How often a limited search finds a best move."""
    script = "".join(f"{one.setup()}1 genmove {'b' if one.line[65] == 'X' else 'w'}\n" for one in problems)
    seconds, output = timed(command, script)
    moves = re.findall(r"^=1 (.*)$", output, re.MULTILINE)
    if len(moves) < len(problems):
        sys.exit("papan refused a problem")
    best = sum(
        any(answer.endswith(move) for answer in one.answers()) for one, move in zip(problems, moves, strict=True)
    )
    print(f"papan: a best move in {best} of {len(problems)}, {best / len(problems):.1%}, {seconds:.2f} s")


def run_peer(template: str, threads: int, problems: list[Problem], pattern: str | None, ours: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "problems.obf"
        file.write_text("".join(f"{problem.line}\n" for problem in problems))
        words = shlex.split(template)
        seconds, output = timed(
            [word.replace("{file}", str(file)).replace("{threads}", str(threads)) for word in words]
        )
    if pattern:
        scores = re.findall(pattern, output, re.MULTILINE)
        theirs = [problem.result(int(score)) for problem, score in zip(problems, scores, strict=False)]
        if theirs != ours:
            sys.exit(f"papan's scores are {' '.join(ours)}, but the peer's are {' '.join(theirs) or 'not found'}")
    print(f"peer: {seconds:.2f} s{', with the same scores' if pattern else ''}", flush=True)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--first", type=int, metavar="N", help="only the first N problems")
    parser.add_argument("--threads", type=int, nargs="+", default=[1], help="each number of threads to try (1)")
    parser.add_argument("--peer", help="the peer's command line, with {file} and {threads} in it")
    parser.add_argument("--pattern", help="a regular expression whose group finds each score in the peer's output")
    parser.add_argument("--empties", type=int, nargs=2, metavar=("FEWEST", "MOST"), help="take endings from games")
    parser.add_argument("--nodes", help="only choose each move within so many nodes, and count the best ones")
    parser.add_argument("--rounds", type=int, default=1, help="the medians of this many turns are compared (1)")
    parser.add_argument("--hash", default="128", metavar="MB", help="papan's table (128)")
    parser.add_argument("--papan", default="target/release/papan")
    parser.add_argument("--verbose", action="store_true", help="a line for each problem")
    args = parser.parse_args()
    if args.nodes and (args.empties or args.peer):
        parser.error("--nodes is for papan alone, on problems whose moves have scores")
    if args.empties and not (args.peer and args.pattern and 1 <= args.empties[0] <= args.empties[1] <= 60):
        parser.error("--empties needs two rising numbers from 1 to 60, and --peer and --pattern to check the scores")

    ours: dict[int, list[float]] = {threads: [] for threads in args.threads}
    theirs: dict[int, list[float]] = {threads: [] for threads in args.threads}
    try:
        lines = [line for file in args.files for line in file.read_text().splitlines()]
        if args.empties:
            problems = list(islice(endings(args.papan, lines, *args.empties), args.first))
        else:
            scored = (line for line in lines if re.match(r"[XO-]{64} [XO]; *[A-Ha-h][1-8]:", line))
            problems = [Problem(line) for line in scored][: args.first]
        if not problems or args.rounds < 1:
            sys.exit("There is nothing to solve: no problem with scored moves, or no round")
        if args.nodes:
            limits = ["--threads", "1", "--nodes", args.nodes, "--book", "off"]
            return choose([args.papan, "--game", "othello", "--hash", args.hash, *limits], problems)
        for threads in args.threads * args.rounds:
            papan = [args.papan, "--game", "othello", "--threads", str(threads), "--hash", args.hash]
            seconds, results = run_papan(papan, problems, args.verbose)
            ours[threads].append(seconds)
            theirs[threads] += [run_peer(args.peer, threads, problems, args.pattern, results)] if args.peer else []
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
