"""The rules of every game, written plainly and apart from the engine's, to judge its moves.

A board is a string of `b`, `w` and `.`, row by row. A move is an index into it, or PASS.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import NamedTuple

PASS = -1
OTHER = {"b": "w", "w": "b"}
Turn = tuple[str, int]
# The points in one direction from a point, nearest first; and two such that are opposite.
Ray = tuple[int, ...]
Axis = tuple[Ray, Ray]


@cache
def axes(width: int, height: int, point: int) -> tuple[Axis, ...]:
    """The row, the column and the two diagonals through a point."""

    def ray(dx: int, dy: int) -> Ray:
        steps = ((point % width + n * dx, point // width + n * dy) for n in range(1, max(width, height)))
        return tuple(y * width + x for x, y in steps if 0 <= x < width and 0 <= y < height)

    return tuple((ray(dx, dy), ray(-dx, -dy)) for dx, dy in [(1, 0), (0, 1), (1, 1), (1, -1)])


def put(board: str, stone: str, *points: int) -> str:
    for point in points:
        board = board[:point] + stone + board[point + 1 :]
    return board


def reach(board: str, color: str, ray: Ray) -> int:
    """How many stones of a colour begin the ray."""
    count = 0
    while count < len(ray) and board[ray[count]] == color:
        count += 1
    return count


def run(board: str, color: str, axis: Axis) -> int:
    """The length of the line that a stone at the middle of the axis would be part of."""
    return 1 + reach(board, color, axis[0]) + reach(board, color, axis[1])


@dataclass(frozen=True)
class Rules:
    game: str
    width: int
    height: int
    rule_set: str = ""
    line: int = 5

    @staticmethod
    def of(options: Mapping[str, str]) -> "Rules":
        """From papan's options, by their names."""
        game, (width, height) = options["game"], map(int, options["size"].split("x"))
        return Rules(game, width, height, options.get("rules", ""), int(options["line"]) if game == "tictactoe" else 5)

    def axes(self, point: int) -> tuple[Axis, ...]:
        return axes(self.width, self.height, point)

    def neighbours(self, point: int) -> list[int]:
        return [ray[0] for axis in self.axes(point)[:2] for ray in axis if ray]

    def smothered(self, board: str, point: int) -> list[int]:
        """The chain of Go stones on a point, if it has no liberty."""
        chain = [point]
        for stone in chain:
            for beside in self.neighbours(stone):
                if board[beside] == ".":
                    return []
                if board[beside] == board[point] and beside not in chain:
                    chain.append(beside)
        return chain

    def flips(self, board: str, color: str, point: int) -> Iterator[int]:
        for axis in self.axes(point):
            for ray in axis:
                if 0 < (count := reach(board, OTHER[color], ray)) < len(ray) and board[ray[count]] == color:
                    yield from ray[:count]

    def wins(self, board: str, color: str, point: int) -> bool:
        exact = self.rule_set in ("standard", "caro") or (self.game, color) == ("renju", "b")

        def is_enclosed(axis: Axis) -> bool:
            beyond = [ray[reach(board, color, ray) :][:1] for ray in axis]
            return self.rule_set.startswith("caro") and all(end and board[end[0]] == OTHER[color] for end in beyond)

        runs = [(run(board, color, axis), axis) for axis in self.axes(point)]
        return any(
            not is_enclosed(axis) if length == self.line else length > self.line and not exact for length, axis in runs
        )

    def winners(self, board: str) -> set[str]:
        return {stone for point, stone in enumerate(board) if stone != "." and self.wins(board, stone, point)}

    def forbids(self, board: str, color: str, point: int) -> bool:
        """Renju's overlines, double fours and double threes."""
        if (self.game, color) != ("renju", "b") or self.wins(board, "b", point):
            return False
        board, lines = put(board, "b", point), self.axes(point)

        def ends(board: str, way: int) -> list[int]:
            beyond = [ray[reach(board, "b", ray) :] for ray in lines[way]]
            return [ray[0] for ray in beyond if ray and board[ray[0]] == "."]

        def fives(board: str, way: int) -> int:
            return sum(run(board, "b", self.axes(end)[way]) == 5 for end in ends(board, way))

        def is_open_four(board: str, way: int) -> bool:
            return run(board, "b", lines[way]) == 4 and fives(board, way) == 2

        def is_three(way: int) -> bool:
            fourths = [end for end in ends(board, way) if is_open_four(put(board, "b", end), way)]
            return any(not self.wins(board, "b", end) and not self.forbids(board, "b", end) for end in fourths)

        fours = sum(1 if is_open_four(board, way) else fives(board, way) for way in range(4))
        return any(run(board, "b", axis) > 5 for axis in lines) or fours > 1 or sum(map(is_three, range(4))) > 1

    def after(self, board: str, color: str, point: int) -> str:
        """The board after a stone, whether or not it is allowed."""
        board = put(board, color, point)
        if self.game == "othello":
            return put(board, color, *self.flips(board, color, point))
        if self.game == "go":
            for beside in self.neighbours(point):
                if board[beside] == OTHER[color]:
                    board = put(board, ".", *self.smothered(board, beside))
            return put(board, ".", *self.smothered(board, point))
        return board

    def start(self) -> str:
        board = "." * self.width * self.height
        if self.game != "othello":
            return board
        high = self.width // 2 * (self.width + 1)
        return put(put(board, "w", high, high - self.width - 1), "b", high - 1, high - self.width)


class Position(NamedTuple):
    board: str
    # Whose turn it is, if a forced pass counts as a turn.
    due: str
    # Whether a line game has been won.
    won: bool = False


class Game:
    def __init__(self, rules: Rules, board: str, due: str) -> None:
        self.rules, self.in_line = rules, rules.game not in ("go", "othello")
        self.turns: list[Turn] = []
        self.positions = [self.position(board, due, self.in_line and bool(rules.winners(board)))]

    @property
    def board(self) -> str:
        return self.positions[-1].board

    def position(self, board: str, due: str, won: bool) -> Position:
        # Renju's Black loses when only forbidden points remain.
        points = (point for point, stone in enumerate(board) if stone == ".")
        stuck = self.rules.game == "renju" and all(self.rules.forbids(board, due, point) for point in points)
        return Position(board, due, won or stuck)

    def play(self, color: str, move: int) -> None:
        (board, _, won), rules = self.positions[-1], self.rules
        if move != PASS:
            won = won or (self.in_line and (rules.wins(board, color, move) or rules.forbids(board, color, move)))
            board = rules.after(board, color, move)
        self.turns.append((color, move))
        self.positions.append(self.position(board, OTHER[color], won))

    def follow(self, turns: list[Turn]) -> None:
        """Takes back and plays moves until these are the game."""
        while self.turns != turns[: len(self.turns)]:
            del self.turns[-1], self.positions[-1]
        for turn in turns[len(self.turns) :]:
            self.play(*turn)

    def can_place(self, color: str, point: int, strict: bool = True) -> bool:
        """Whoever's turn it is. Unless strict, superko and forbidden points are let through, as `play` does."""
        (board, _, won), rules = self.positions[-1], self.rules
        if won or not 0 <= point < len(board) or board[point] != ".":
            return False
        if rules.game == "othello":
            return next(rules.flips(board, color, point), None) is not None
        if self.in_line:
            return not (strict and rules.forbids(board, color, point))
        after = rules.after(board, color, point)
        if after[point] == ".":
            if rules.rule_set not in ("new-zealand", "tromp-taylor") and "sui1" not in rules.rule_set:
                return False
        elif self.turns and self.turns[-1][0] != color and after == self.positions[-2].board:
            return False
        if not strict or rules.rule_set.startswith(("japanese", "korean", "koSIMPLE")):
            return True
        # The first position belongs to whoever moved in it.
        first = self.positions[0]._replace(due=self.turns[0][0]) if self.turns else self.positions[0]
        repeats = [earlier.due for earlier in [first, *self.positions[1:]] if earlier.board == after]
        is_situational = rules.rule_set.startswith(("aga", "new-zealand", "koSITUATIONAL"))
        return OTHER[color] not in repeats if is_situational else not repeats

    def placements(self, color: str) -> Iterator[int]:
        return (point for point, stone in enumerate(self.board) if stone == "." and self.can_place(color, point))

    def can_move(self, color: str) -> bool:
        return next(self.placements(color), None) is not None

    def to_move(self) -> str:
        due = self.positions[-1].due
        skipped = self.rules.game == "othello" and not self.can_move(due) and self.can_move(OTHER[due])
        return OTHER[due] if skipped else due

    def is_over(self) -> bool:
        if self.rules.game == "go":
            return [move for _, move in self.turns[-2:]] == [PASS, PASS]
        return not self.can_move(self.to_move())

    def in_turn(self, color: str) -> bool:
        return self.rules.game != "othello" or color == self.to_move()

    def accepts(self, color: str, move: int) -> bool:
        """Whether a move from outside must be taken."""
        if move != PASS:
            return self.in_turn(color) and self.can_place(color, move, strict=False)
        if self.rules.game == "othello" and color == self.positions[-1].due:
            return not self.can_move(color)
        return self.rules.game == "go" or self.is_over()

    def allows(self, color: str, move: int) -> bool:
        """Whether the engine may choose this move."""
        if move != PASS:
            return self.in_turn(color) and self.can_place(color, move)
        return self.rules.game == "go" or not (self.in_turn(color) and self.can_move(color))

    def random_move(self, color: str, random: Random) -> int:
        points = [point for point, stone in enumerate(self.board) if stone == "."]
        while points:
            if self.can_place(color, point := points.pop(random.randrange(len(points)))):
                return point
        return PASS
