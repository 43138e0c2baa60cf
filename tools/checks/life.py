#!/usr/bin/env python3
"""Asks papan-life about sets of life-and-death problems, beside tsumego.js and GNU Go."""

import argparse
import json
import shlex
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import problems
from goban import OTHER, Point, Position, vertex
from gtp import Engine
from labellers import ask_gnugo, load

GRADES = ["easy", "intermediate"]
# For each colour: does it win when the other wins every ko, or only when it wins every ko itself, or not at all?
PEER = """
const solver = new (require(process.argv[1]).Solver)(process.argv[2]);
const outcome = (colour, sign) => solver.solve(colour, -sign) ? "win" : solver.solve(colour, sign) ? "ko" : "loss";
console.log(JSON.stringify({b: outcome("B", 1), w: outcome("W", -1)}));
"""


class Row(NamedTuple):
    role: str
    result: str
    move: str
    is_proven: bool
    text: str

    def outcome(self) -> str:
        """For the side that moves first. A seki saves the group."""
        if self.result in ["ko", "unknown"]:
            return self.result
        return "win" if (self.result == "dead") == (self.role == "attack") else "loss"


def ask_life(engine: Engine, position: Position, target: Point, seconds: float) -> tuple[dict[str, Row], float]:
    """The rows by the colour that moves first, and the time taken."""
    load(engine, position.record("RU[Japanese]"))
    start = time.monotonic()
    reply = engine.ask(f"papan-life {vertex(target)} {seconds}")
    taken, owner, rows = time.monotonic() - start, position.stones[target], {}
    for text in reply.splitlines():
        role, result, move, sureness, *_ = text.split()
        rows[owner if role == "defend" else OTHER[owner]] = Row(role, result, move.upper(), sureness == "proven", text)
    assert len(rows) == 2, reply
    return rows, taken


def ask_peer(modules: Path, position: Position, target: Point, seconds: float) -> dict[str, str] | None:
    """The outcomes by the colour that moves first, or None if tsumego.js failed or took too long."""
    command = ["node", "-e", PEER, str(modules.resolve() / "tsumego.js")]
    try:
        done = subprocess.run(
            [*command, position.record(f"MA[{position.letters(target)}]")], capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        return None
    return None if done.returncode else dict(json.loads(done.stdout.splitlines()[-1]))


def walled(engine: Engine, arguments: argparse.Namespace) -> None:
    paths = sorted(arguments.folder.rglob("*.sgf"))
    found = [problems.read(path, str(path.relative_to(arguments.folder))) for path in paths]
    marked = [(problem, problem.mark) for problem in found if problem.mark and arguments.match in problem.name]
    times: list[tuple[float, str]] = []
    counts: Counter[str] = Counter()
    for problem, target in marked[: arguments.first]:
        rows, taken = ask_life(engine, problem.position, target, arguments.seconds)
        name = f"{problem.name} {vertex(target)}"
        times.append((taken, problem.name))
        if all(row.is_proven for row in rows.values()):
            counts["proven"] += 1
        else:
            print(f"{name}: unproven after {taken:.1f} s:", "; ".join(row.text for row in rows.values()))
        peer = arguments.peer and ask_peer(arguments.peer, problem.position, target, arguments.seconds)
        counts["peer"] += bool(peer)
        for colour, row in rows.items():
            answers = problems.first_moves(problem.correct + problem.others, colour)
            if answers and row.result != "unknown" and (row.outcome() == "loss" or row.move not in answers):
                counts["conflicts"] += 1
                print(f"{name}: {row.text}; the file answers", *answers)
            if peer and row.outcome() not in [peer[colour], "unknown"]:
                counts["disagreements"] += 1
                print(f"{name}: {row.text}; for tsumego.js it is a {peer[colour]}")
    print(f"{counts['proven']} of {len(times)} problems are proven; {counts['conflicts']} rows conflict with the files")
    times.sort(reverse=True)
    print(f"They took {sum(taken for taken, _ in times):.1f} s, with a median of {times[len(times) // 2][0]:.3f} s")
    print("The slowest:", ", ".join(f"{name} {taken:.2f} s" for taken, name in times[:8]))
    if arguments.peer:
        print(f"tsumego.js solved {counts['peer']}, and disagrees about {counts['disagreements']} rows")
    assert counts["proven"] >= arguments.at_least, "too few are proven"


def gnugo_move(gnugo: str, position: Position, target: Point, seconds: float) -> str:
    verb = "defend" if position.stones[target] == "b" else "attack"
    commands = [f"owl_{verb} {vertex(target)}", f"{verb} {vertex(target)}"]
    # A reply is 0 for a failure, or else a code and a move.
    replies = [reply.split() for reply in ask_gnugo([gnugo], position.record(), commands, seconds) or []]
    return next((reply[1] for reply in replies if len(reply) > 1 and reply[1] != "PASS"), "PASS")


def targets_of(found: list[problems.Problem], arguments: argparse.Namespace) -> dict[str, str]:
    targets: dict[str, str] = json.loads(arguments.targets.read_text()) if arguments.targets.exists() else {}
    if missing := [problem for problem in found if problem.name not in targets]:
        assert arguments.net, f"{arguments.targets} lacks {missing[0].name}: give --net to choose the targets"
        flags = ["--net", arguments.net, "--nodes", "3", "--resign", "off", "--seed", "1"]
        with Engine(shlex.split(arguments.engine)[0], *flags, "--threads", "1") as network:
            targets |= {problem.name: problems.choose_target(network, problem) for problem in missing}
        arguments.targets.write_text(json.dumps(targets, indent=0))
    return targets


def number(name: str) -> int:
    return int(name.rpartition("-")[2])


def parity(name: str) -> str:
    return "odd" if number(name) % 2 else "even"


def open_problems(engine: Engine, arguments: argparse.Namespace) -> None:
    paths = [path for grade in GRADES for path in (arguments.folder / grade).glob("*.sgf")]
    paths.sort(key=lambda path: (number(path.stem), path))
    paths = [path for path in paths if arguments.only in [None, parity(path.stem)] and arguments.match in path.stem]
    found = [problems.read(path, path.stem) for path in paths[: arguments.first]]
    targets = targets_of(found, arguments)
    counts: Counter[tuple[str, str]] = Counter()
    for path, problem in zip(paths, found, strict=False):
        (target,), right = problem.position.named([targets[problem.name]]), problems.first_moves(problem.correct, "b")
        row = ask_life(engine, problem.position, target, arguments.seconds)[0]["b"]
        if row.move not in right:
            print(f"{problem.name} {vertex(target)}: {row.text}; right is", *right)
        peer = arguments.gnugo and gnugo_move(arguments.gnugo, problem.position, target, arguments.seconds)
        facts = {"all": True, "right": row.move in right, "proven": row.is_proven, "peer": peer in right}
        parts = [path.parent.name, parity(problem.name), "all"]
        counts.update((part, fact) for part in parts for fact, holds in facts.items() if holds)
    for part in [*GRADES, "odd", "even", "all"]:
        if total := counts[part, "all"]:
            hits, proven = counts[part, "right"], counts[part, "proven"]
            beside = f"; GNU Go has {counts[part, 'peer']} right" if arguments.gnugo else ""
            print(f"{part}: {hits} of {total} first moves are right ({hits / total:.1%}), {proven} rows proven{beside}")
    assert counts["all", "right"] >= arguments.at_least, "too few are right"


def main() -> None:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("folder", type=Path)
    shared.add_argument("--engine", default="target/release/papan --threads 1")
    shared.add_argument("--seconds", type=float, default=10, help="for each problem and each solver")
    shared.add_argument("--first", type=int, help="try only so many problems")
    shared.add_argument("--match", default="", help="try only the problems with this text in their name")
    shared.add_argument("--at-least", type=int, default=0, help="proven walled problems, or right first moves")
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    mode = modes.add_parser("walled", parents=[shared], help="a checkout of d180cf/problems")
    mode.add_argument("--peer", type=Path, metavar="NODE_MODULES", help="the folder that holds tsumego.js")
    mode.set_defaults(run=walled)
    mode = modes.add_parser("open", parents=[shared], help="weekly-go-problems of gogameguru/go-problems")
    mode.add_argument("--targets", type=Path, required=True, help="a JSON file that keeps the model-labelled targets")
    mode.add_argument("--net", help="a KataGo network, such as b10c128, to choose the targets that the file lacks")
    mode.add_argument("--only", choices=["odd", "even"])
    mode.add_argument("--gnugo", metavar="PATH")
    mode.set_defaults(run=open_problems)
    arguments = parser.parse_args()
    with Engine(*shlex.split(arguments.engine)) as engine:
        arguments.run(engine, arguments)


if __name__ == "__main__":
    main()
