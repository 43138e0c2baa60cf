"""Reads life-and-death problems with their answers, and finds the group that a problem without a mark is about."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from goban import OTHER, Point, Position, around, vertex
from gtp import Engine
from labellers import ownership
from sgfmill import sgf  # type: ignore[import-untyped]

Line = list[tuple[str, Point | None]]
CORRECT = re.compile(r"(this is )?(also )?correct", re.IGNORECASE)


@dataclass
class Problem:
    name: str
    position: Position
    mark: Point | None
    correct: list[Line]
    """The lines that end in a comment such as "Correct"."""
    others: list[Line]


def lines(node: Any, before: Line) -> Iterator[tuple[Line, bool]]:  # noqa: ANN401
    """Each line below an sgfmill node, and whether it is called correct."""
    for child in node:
        line = [*before, child.get_move()] if child.get_move()[0] else before
        is_correct = child.has_property("C") and bool(CORRECT.match(child.get("C").strip()))
        if line and (is_correct or not len(child)):
            yield line, is_correct
        if not is_correct:
            yield from lines(child, line)


def read(path: Path, name: str) -> Problem:
    game = sgf.Sgf_game.from_bytes(path.read_bytes())
    root = game.get_root()
    black, white, _ = root.get_setup_stones()
    position = Position(game.get_size(), dict.fromkeys(black, "b") | dict.fromkeys(white, "w"))
    mark, found = min(root.get("MA")) if root.has_property("MA") else None, list(lines(root, []))
    correct, others = ([line for line, is_correct in found if is_correct == wanted] for wanted in [True, False])
    return Problem(name, position, mark, correct, others)


def first_moves(of: list[Line], colour: str) -> list[str]:
    return sorted({vertex(line[0][1]).upper() for line in of if line[0][0] == colour})


def owners_after(network: Engine, start: Position, some: list[Line]) -> dict[Point, float]:
    """The mean ownership at the ends of up to five lines. After an empty line, White moves."""
    found = []
    for line in some[:: (len(some) + 4) // 5]:
        moves = "".join(f";{colour.upper()}[{start.letters(point)}]" for colour, point in line)
        end = Position.at_end(start.record(moves=moves))
        found.append(ownership(network, end, OTHER[line[-1][0]] if line else "w", "KM[6.5]RU[Japanese]"))
    return {point: mean(owners[point] for owners in found) for point in start.stones}


def choose_target(network: Engine, problem: Problem) -> str:
    """A stone of the chain whose fate differs most between the correct lines and the wrong ones."""
    right = first_moves(problem.correct, "b")
    wrong = [line for line in problem.others if vertex(line[0][1]) not in right]
    good, bad = (owners_after(network, problem.position, some) for some in [problem.correct, [[], *wrong]])
    played = {point for line in problem.correct for _, point in line if point}

    def weight(chain: set[Point]) -> float:
        is_touched, is_blacks = bool(around(chain) & played), mean(good[at] for at in chain) > 0.3
        change = mean(good[at] - bad[at] for at in chain)
        return float(change * len(chain) ** 0.25 * (1 if is_touched else 0.5) * (1 if is_blacks else 0.4))

    return vertex(min(max(problem.position.chains(), key=weight)))
