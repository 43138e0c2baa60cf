#!/usr/bin/env python3
"""Runs papan on one of KataGo's networks: its outputs or its speed beside KataGo's, or its memory in long analysis."""

import argparse
import itertools
import math
import os
import random
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from gtp import Engine

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
# KataGo's plain `chinese` has no superko.
RULES = {name: name for name in ["japanese", "tromp-taylor", "aga", "new-zealand"]} | {"chinese": "chinese-kgs"}
CONFIG = """
logAllGTPCommunication = false
logSearchInfo = false
logToStderr = false
rules = chinese-kgs
maxVisits = 500
ponderingEnabled = false
numSearchThreads = 1
numEigenThreadsPerModel = 1
rootPolicyOptimism = 0
dynamicPlayoutDoublingAdvantageCapPerOppLead = 0
assumeMultipleStartingBlackMovesAreHandicap = true
"""
# A white stone in a ladder that runs across the whole board.
LADDER = ["B C3", "W D3", "B D2", "W pass", "B E2", "W pass", "B D4", "W E3"]


@dataclass
class Raw:
    """The reply to kata-raw-nn. An illegal move's prior is NaN, and the pass is last."""

    values: dict[str, float]
    policy: list[float]
    ownership: list[float]

    @staticmethod
    def of(engine: Engine, symmetry: int = 0) -> "Raw":
        head, policy, last, ownership = re.split(
            "policyPass|policy|whiteOwnership", engine.ask(f"kata-raw-nn {symmetry}")
        )
        values = {name: float(value) for name, value in map(str.split, head.strip().splitlines())}
        return Raw(values, [*map(float, (policy + last).split())], [*map(float, ownership.split())])

    def legal(self) -> list[int]:
        return [index for index, prior in enumerate(self.policy) if not math.isnan(prior)]

    def top(self) -> int:
        return max(self.legal(), key=self.policy.__getitem__)

    def win_rate(self) -> float:
        return self.values["whiteWin"] + self.values["noResult"] / 2

    def errors(self, other: "Raw") -> dict[str, float]:
        assert self.legal() == other.legal(), "the legal moves differ"
        return {
            "result": max(
                abs(self.values[name] - other.values[name]) for name in ["whiteWin", "whiteLoss", "noResult"]
            ),
            "policy": max(abs(self.policy[index] - other.policy[index]) for index in self.legal()),
            "ownership": max(abs(a - b) for a, b in zip(self.ownership, other.ownership, strict=True)),
            "points": max(abs(self.values[name] - other.values[name]) for name in ["whiteLead", "whiteScoreSelfplay"]),
        }


@dataclass
class Position:
    size: int
    rules: str
    commands: list[str]
    kinds: list[str]

    def set_up(self, engine: Engine, rules: str) -> None:
        for command in [f"boardsize {self.size}", "clear_board", f"kata-set-rules {rules}", *self.commands]:
            engine.ask(command)


def is_ko(papan: Engine, raw: Raw, move: str) -> bool:
    """Whether the opponent is barred from a point beside a move, but only for now."""
    if move == "pass":
        return False
    size = math.isqrt(len(raw.ownership))
    column, row = COLUMNS.index(move[0]), size - int(move[1:])
    sides = [(column + across, row + down) for across, down in [(1, 0), (-1, 0), (0, 1), (0, -1)]]
    barred = [(x, y) for x, y in sides if 0 <= x < size and 0 <= y < size and math.isnan(raw.policy[y * size + x])]
    color = papan.ask("gogui-rules_side_to_move")
    for x, y in barred:
        # Two passes lift a ko, and no other ban.
        papan.ask(f"gogui-play_sequence {color} pass {'w' if color == 'black' else 'b'} pass")
        is_lifted, _ = papan.send(f"play {color} {COLUMNS[x]}{size - y}")
        for _ in range(2 + is_lifted):
            papan.ask("undo")
        if is_lifted:
            return True
    return False


def game(papan: Engine, number: int, chance: random.Random) -> list[Position]:
    """Five positions from a game that is drawn from the policy, with some blunders. Kos and passes are preferred."""
    size, rules = [9, 13, 19][number % 3], list(RULES)[number % len(RULES)]
    handicap, ladder = number % 4 == 1, number % 4 == 2
    commands = [f"komi {chance.choice([7.5, 7.5, 7, 6.5, 6, 0.5, -3.5])}"]
    commands += [f"fixed_handicap {chance.randint(2, 5)}"] * handicap + [f"play {move}" for move in LADDER] * ladder
    Position(size, rules, commands, []).set_up(papan, rules)
    kinds = [f"{size}x{size}", "territory" if rules == "japanese" else "area"] + ["handicap"] * handicap
    seen = [Position(size, rules, commands.copy(), kinds + ["long ladder"] * ladder)]
    raw = Raw.of(papan)
    for color in itertools.islice(itertools.cycle("WB" if handicap else "BW"), 3 * size * size // 2):
        power = 0.2 if chance.random() < 0.1 else 0.8
        [index] = chance.choices(raw.legal(), [raw.policy[index] ** power for index in raw.legal()])
        move = "pass" if index == size * size else f"{COLUMNS[index % size]}{size - index // size}"
        is_over = move == "pass" and commands[-1].endswith("pass")
        commands.append(f"play {color} {move}")
        papan.ask(commands[-1])
        raw, special = Raw.of(papan), ["pass"] * (move == "pass")
        special += ["ko"] * is_ko(papan, raw, move)
        seen.append(Position(size, rules, commands.copy(), kinds + special))
        if is_over:
            break
    chosen = []
    for kind in ["long ladder", "ko", "pass"]:
        fitting = [position for position in seen if kind in position.kinds]
        chosen += chance.sample(fitting, min(1, len(fitting)))
    return chosen + chance.choices(seen, k=5 - len(chosen))


def positions(papan: Engine, seed: int) -> Iterator[Position]:
    chance = random.Random(seed)
    for number in itertools.count():
        yield from game(papan, number, chance)


def agree(arguments: argparse.Namespace, config: Path) -> None:
    papan = [*shlex.split(arguments.papan), "--threads", "1", "--net"]
    with Engine(*papan, arguments.games_by or arguments.net) as player:
        chosen = list(
            itertools.islice(positions(player, arguments.seed), 0, arguments.positions * arguments.step, arguments.step)
        )
    worst: dict[str, float] = {}
    same_top, win_errors = 0, []
    with (
        Engine(arguments.katago, "gtp", "-model", arguments.net, "-config", str(config)) as katago,
        Engine(*papan, arguments.net, "--precision", "f32") as exact,
        Engine(*papan, arguments.net) as fast,
    ):
        # Each change of size packs the weights again.
        for number, position in enumerate(sorted(chosen, key=lambda position: position.size)):
            position.set_up(katago, RULES[position.rules])
            position.set_up(exact, position.rules)
            position.set_up(fast, position.rules)
            symmetry = number % 8 if arguments.symmetries else 0
            wanted, quick = Raw.of(katago, symmetry), Raw.of(fast, symmetry)
            errors = Raw.of(exact, symmetry).errors(wanted)
            if max(errors.values()) > 0.01:
                print(position, symmetry, errors, file=sys.stderr)
            worst = {name: max(error, worst.get(name, 0)) for name, error in errors.items()}
            same_top += quick.top() == wanted.top()
            win_errors.append(abs(quick.win_rate() - wanted.win_rate()))
    kinds = sorted(kind for position in chosen for kind in position.kinds)
    print(f"{len(chosen)} positions:", ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds)))
    print("f32, largest errors:", ", ".join(f"{name} {error:.6f}" for name, error in worst.items()))
    print(f"fast: the same top move in {same_top}, largest win-rate error {max(win_errors):.6f}")
    assert max(worst.values()) < 0.001, "f32 differs from KataGo"
    assert same_top >= 0.98 * len(chosen) and max(win_errors) <= 0.01, "the fast path differs from KataGo"


def papan_rate(arguments: argparse.Namespace, size: int, *options: str) -> float:
    """Evaluations a second over the first moves of a game, with all the work of the search."""
    evals = seconds = 0.0
    with Engine(
        *shlex.split(arguments.papan), "--net", arguments.net, "--size", str(size), "--seed", "1", *options
    ) as papan:
        for color in "BWBW":
            papan.ask("papan-set nodes 1")
            for quick in [color, "BW"[color == "B"]] * (size * size // 32):
                papan.ask(f"genmove {quick}")
            papan.ask("papan-set nodes none")
            papan.ask(f"papan-set move-time {arguments.seconds / 4}")
            papan.ask(f"genmove {color}")
            stats = dict(map(str.split, papan.ask("papan-stats").splitlines()))
            evals, seconds = evals + float(stats["evals"]), seconds + float(stats["seconds"])
    return evals / seconds


def single_evaluation(arguments: argparse.Namespace, size: int, threads: int) -> tuple[float, float]:
    """The seconds from the start to the first reply, and the median of those for one evaluation."""
    start = time.monotonic()
    options = ["--net", arguments.net, "--size", str(size), "--threads", str(threads)]
    with Engine(*shlex.split(arguments.papan), *options) as papan:
        papan.ask("play B E5")
        times = [time.monotonic()]
        while times[-1] < times[0] + arguments.seconds / 2:
            papan.ask("kata-raw-nn 0")
            times.append(time.monotonic())
    return times[0] - start, statistics.median(end - begin for begin, end in itertools.pairwise(times))


def speed(arguments: argparse.Namespace, config: Path) -> None:
    cores = os.sched_getaffinity(0)
    for size in [9, 19]:
        # Several search threads on one core let KataGo batch its evaluations.
        os.sched_setaffinity(0, {min(cores)})
        command = [
            arguments.katago,
            "benchmark",
            "-model",
            arguments.net,
            "-config",
            str(config),
            "-boardsize",
            str(size),
        ]
        command += ["-n", "3", "-v", str(arguments.visits or 15_000 // size**2 + 30), "-t", "1,4,8,16"]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rates = dict(re.findall(r"numSearchThreads = +(\d+): 3 / 3 .*?nnEvals/s = ([\d.]+)", report))
        threads, theirs = max(((threads, float(rate)) for threads, rate in rates.items()), key=lambda item: item[1])
        fast, exact = (papan_rate(arguments, size, "--threads", "1", "--precision", name) for name in ["fast", "f32"])
        os.sched_setaffinity(0, cores)
        two = papan_rate(arguments, size, "--threads", "2")
        print(f"{size}x{size}: KataGo {theirs:.1f} a second, with {threads} search threads on the core")
        print(f"  fast {fast:.1f} ({fast / theirs:.2f} times), f32 {exact:.1f} ({exact / theirs:.2f} times)")
        print(f"  two threads {two:.1f} ({two / fast:.2f} times one)")
        (loading, alone), (_, shared) = (single_evaluation(arguments, size, threads) for threads in [1, 2])
        print(
            f"  one evaluation {1000 * alone:.1f} ms, on two threads {1000 * shared:.1f} ({alone / shared:.2f} times)"
        )
        print(f"  loading {loading:.2f} s")


def memory(arguments: argparse.Namespace, _: Path) -> None:
    """Reads the peak of resident memory from Linux's /proc."""
    with Engine(*shlex.split(arguments.papan), "--net", arguments.net, "--hash", str(arguments.hash)) as papan:
        assert papan.process.stdin and papan.process.stdout
        status = Path(f"/proc/{papan.process.pid}/status")

        def peak() -> float:
            return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1024

        papan.ask("kata-raw-nn 0")
        before, end = peak(), time.monotonic() + arguments.seconds
        print("kata-analyze 100 ownership true", file=papan.process.stdin, flush=True)
        while time.monotonic() < end:
            assert papan.process.stdout.readline(), "papan has ended"
        papan.send("")
        stats = dict(map(str.split, papan.ask("papan-stats").splitlines()))
        print(f"{stats['nodes']} visits in {stats['seconds']} s; {before:.1f} MB before them, {peak():.1f} MB at most")
        assert peak() - before <= arguments.hash, "the analysis took more than its hash"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["agree", "speed", "memory"])
    parser.add_argument("net")
    parser.add_argument("--papan", default="target/release/papan")
    parser.add_argument("--katago", default="katago")
    parser.add_argument("--positions", type=int, default=200)
    parser.add_argument("--step", type=int, default=1, help="take only every so many positions")
    parser.add_argument("--games-by", metavar="NET", help="a quicker network, to make the positions")
    parser.add_argument("--symmetries", action="store_true", help="use all eight in turn, instead of the first")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=4, help="for each of papan's rates, or of analysis")
    parser.add_argument("--visits", type=int, help="for each position of KataGo's benchmark")
    parser.add_argument("--hash", type=int, default=64)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "katago.cfg")
        config.write_text(CONFIG)
        {"agree": agree, "speed": speed, "memory": memory}[arguments.check](arguments, config)


if __name__ == "__main__":
    main()
