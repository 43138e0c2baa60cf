#!/usr/bin/env python3
"""Holds a network of Go against a better one, and against the players, on positions from records that it has not seen.

`papan train held-out` lists such records. The judge's answers are kept in a file, since they take long.
"""

import argparse
import json
import math
import shlex
import subprocess
from pathlib import Path
from random import Random
from statistics import mean, stdev
from typing import Any

from goban import OTHER, vertex
from sgfmill import sgf, sgf_moves  # type: ignore[import-untyped]

Json = dict[str, Any]


class Analyst:
    """Answers for the side to move, each from a search of its own."""

    def __init__(self, papan: str, net: str | None, memory: Path | None = None) -> None:
        flags = ["--threads", "1", "--seed", "1", *(["--net", net] if net else [])]
        # As in a game: the last moves are seen, and no noise widens the search.
        settings = "reportAnalysisWinratesAs=SIDETOMOVE,ignorePreRootHistory=false,wideRootNoise=0"
        command, pipe = [*shlex.split(papan), "analysis", "-override-config", settings, *flags], subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True)
        self.net, self.memory = Path(net or "embedded").name, memory
        lines = memory.read_text().splitlines() if memory and memory.exists() else []
        self.known: dict[str, Json] = dict(map(json.loads, lines))

    def ask(self, query: Json) -> Json:
        if (key := json.dumps([self.net, query])) not in self.known:
            assert self.process.stdin and self.process.stdout
            print(json.dumps({"id": "0", **query}), file=self.process.stdin, flush=True)
            reply = json.loads(self.process.stdout.readline())
            assert "rootInfo" in reply, reply
            moves = reply["moveInfos"]
            self.known[key] = {
                "lead": reply["rootInfo"]["scoreLead"],
                "raw lead": reply["rootInfo"]["rawLead"],
                "move": moves[0]["move"] if moves else "pass",
            }
            if self.memory:
                with self.memory.open("a") as file:
                    print(json.dumps([key, self.known[key]]), file=file)
        return self.known[key]


def positions(records: list[Path], count: int, seed: int) -> list[tuple[Json, str, str]]:
    """Each is a query, the side to move and the move that was played. All moves are equally likely."""
    turns = []
    for path in records:
        try:
            game = sgf.Sgf_game.from_bytes(path.read_bytes(), override_encoding="latin-1")
            (board, plays), komi = sgf_moves.get_setup_and_moves(game), game.get_komi()
        except ValueError:
            continue
        stones = [[colour, vertex(point)] for colour, point in board.list_occupied_points()]
        moves = [(colour, vertex(point)) for colour, point in plays]
        start = {"boardXSize": board.side, "boardYSize": board.side, "initialStones": stones, "rules": "japanese"}
        for number, (colour, _) in enumerate(moves):
            if abs(komi) < 20 and 2 * komi % 1 == 0 and number and moves[number - 1][0] == OTHER[colour]:
                turns.append((start | {"komi": komi}, moves, number))
    Random(seed).shuffle(turns)
    return [(start | {"moves": moves[:number]}, *moves[number]) for start, moves, number in turns[:count]]


def figure(values: list[float]) -> str:
    return f"{mean(values):.3f} (95%: ±{1.96 * stdev(values) / math.sqrt(len(values)):.3f}) in {len(values)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["lead", "moves", "loss"], help="see below")
    parser.epilog = "lead: the distance from the judge's lead. moves: how often the top move was played. "
    parser.epilog += "loss: the points that the top move loses against the judge's, by one evaluation after each."
    parser.add_argument("records", type=Path, help="a file that names a record on each line")
    parser.add_argument("--net", nargs="+", default=[None], help="[default: the embedded one]")
    parser.add_argument("--judge", help="such as the transformer b10c384")
    parser.add_argument("--memory", type=Path, help="the file for the judge's answers")
    parser.add_argument("--positions", type=int, default=500)
    parser.add_argument("--visits", type=int, default=50)
    parser.add_argument("--seconds", type=float, help="the network's time for a position, in place of --visits")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--papan", default="target/release/papan")
    arguments = parser.parse_args()
    if arguments.what != "moves" and not arguments.judge:
        parser.error(f"{arguments.what} needs --judge")
    if arguments.what != "lead" and arguments.visits < 2:
        parser.error("a move needs two visits, which give the policy's top move")
    records = [Path(line) for line in arguments.records.read_text().splitlines() if line]
    chosen = positions(records, arguments.positions, arguments.seed)
    judge = Analyst(arguments.papan, arguments.judge, arguments.memory)
    visits: Json = {"maxVisits": arguments.visits}
    limit = {"maxVisits": 10**8, "overrideSettings": {"maxTime": arguments.seconds}} if arguments.seconds else visits

    def lead_after(query: Json, colour: str, move: str) -> float:
        return -float(judge.ask(query | {"moves": [*query["moves"], [colour, move]], "maxVisits": 1})["raw lead"])

    first: list[float] = []
    for net in arguments.net:
        analyst, name = Analyst(arguments.papan, net), net or "embedded"
        answers = [(analyst.ask(query | limit), query, colour, played) for query, colour, played in chosen]
        if arguments.what == "moves":
            print(f"{name}: {figure([answer['move'] == played for answer, _, _, played in answers])}", flush=True)
        elif arguments.what == "lead":
            for kind in ["lead", "raw lead"]:
                distances = [abs(answer["lead"] - judge.ask(query | visits)[kind]) for answer, query, _, _ in answers]
                print(f"{name}, from the judge's {kind}: {figure(distances)}", flush=True)
        else:
            lost = [
                lead_after(query, colour, judge.ask(query | {"maxVisits": 2})["move"])
                - lead_after(query, colour, answer["move"])
                for answer, query, colour, _ in answers
            ]
            more = (
                f"; more than the first: {figure([a - b for a, b in zip(lost, first, strict=True)])}" if first else ""
            )
            print(f"{name}: {figure(lost)}{more}", flush=True)
            first = first or lost


if __name__ == "__main__":
    main()
