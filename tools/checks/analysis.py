#!/usr/bin/env python3
"""papan's JSON analysis: its responses beside KataGo's, or its memory over many queries."""

import argparse
import gzip
import json
import random
import re
import shlex
import struct
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gtp import Engine

Json = dict[str, Any]

# One symmetry, so that both programs evaluate alike, and no cache, since KataGo's does not tell one order of moves from
# another. All else is left at its default.
CONFIG = """
numAnalysisThreads = 1
numSearchThreads = 1
nnMaxBatchSize = 1
nnCacheSizePowerOfTwo = -1
nnMutexPoolSizePowerOfTwo = 8
nnRandomize = false
maxVisits = 1
"""
RULES: list[str | Json] = [
    *["chinese", "japanese", "korean", "aga", "new zealand", "tromp-taylor", "chinese-kgs", "stone_scoring"],
    *["aga-button", "goe", "nz", "ancient-territory", "koSIMPLEscoreTERRITORYtaxSEKIsui0", "koPOSITIONALtaxSEKIwhbN-1"],
    {"ko": "SITUATIONAL", "scoring": "TERRITORY", "tax": "NONE", "suicide": True},
    {"scoring": "AREA", "hasButton": True, "friendlyPassOk": True},
]
FLAGS = ["Ownership", "OwnershipStdev", "MovesOwnership", "MovesOwnershipStdev", "Policy", "PVVisits", "NoResultValue"]
SETTINGS: list[Json] = [
    {"reportAnalysisWinratesAs": "BLACK"},
    {"reportAnalysisWinratesAs": "WHITE", "ignorePreRootHistory": False},
    {"playoutDoublingAdvantage": 1.5, "playoutDoublingAdvantagePla": "BLACK"},
    {"playoutDoublingAdvantage": "-2", "maxTime": 100},
    {"ignorePreRootHistory": False, "conservativePass": False, "enablePassingHacks": False},
    {"rootPolicyOptimism": 1, "wideRootNoise": 0.5},
    {"rootNumSymmetriesToSample": 8},
    {},
]
PROFILES = ["rank_9d", "rank_20k", "preaz_1k", "rank_3d_5k", "proyear_1800", "proyear_1900", "proyear_2022"]
# What is changed in a good query. `None` takes a field out.
FAULTS: list[Json] = [
    {"boardXSize": 29, "boardYSize": 29},
    {"boardYSize": None},
    {"boardXSize": "9"},
    {"boardYSize": 1},
    {"moves": None},
    {"moves": "C3"},
    {"moves": [["B"]]},
    {"moves": [["X", "C3"]]},
    {"moves": [["B", "T19"]]},
    {"moves": [["B", "C3"], ["W", "C3"]]},
    {"moves": [["B", "A2"], ["B", "B1"], ["W", "A1"]]},
    {"initialStones": [["B", "pass"]]},
    {"initialPlayer": "red"},
    {"analyzeTurns": [5]},
    {"analyzeTurns": 0},
    {"priorities": [1]},
    {"analyzeTurns": [0], "priorities": [1, 2]},
    {"priority": 0.5},
    {"analyzeTurns": [0], "priorities": [1], "priority": 1},
    {"rules": None},
    {"rules": "chess"},
    {"rules": 3},
    {"rules": {"tax": "SOME"}},
    {"rules": {"kos": "SIMPLE"}},
    {"komi": 7.3},
    {"komi": 500},
    {"komi": "7"},
    {"whiteHandicapBonus": 0},
    {"maxVisits": 0},
    {"analysisPVLen": 0},
    {"rootPolicyTemperature": "1"},
    {"includePolicy": 1},
    {"reportDuringSearchEvery": 0},
    {"overrideSettings": []},
    {"overrideSettings": {"wideRootNoise": -1}},
    {"overrideSettings": {"humanSLProfile": "rank_40k"}},
    {"allowMoves": [], "avoidMoves": []},
    {"avoidMoves": [{"player": "B", "moves": ["C3"]}]},
    {"avoidMoves": [{"player": "B", "moves": ["C3"], "untilDepth": 0}]},
    # These get a warning, or nothing.
    {"maxVisit": 5},
    {"overrideSettings": {"noSuchThing": 1}},
    {"moves": [["b", "(2,1)"], ["white", "PASS"]]},
    {"initialStones": [["W", "A1"], ["B", "A2"], ["B", "B1"], ["W", "C3"], ["B", "C3"]]},
]
ACTIONS: list[Json] = [
    *[{"action": name, "extra": [1]} for name in ["query_version", "query_models", "clear_cache", "terminate_all"]],
    *[{"action": "terminate", "terminateId": "none"}, {"action": "terminate"}, {"action": "dance"}],
    {"action": "terminate_all", "turnNumbers": "all"},
]
BAD_LINES = ["{not JSON", "[1, 2]", '{"id": 7}']
# The largest differences at one visit. The utility and the weight are each program's own, on the same scale.
POINTS = ["scoreLead", "scoreSelfplay", "scoreStdev", "rawLead", "rawScoreSelfplay", "rawScoreSelfplayStdev"]
POINTS += ["rawStScoreError", "rawVarTimeLeft", "humanScoreMean", "humanScoreStdev", "humanStScoreError"]
TOLERANCES = dict.fromkeys(POINTS, 0.02) | {"utility": 0.15, "weight": 8.0}


class Server:
    def __init__(self, *command: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8")

    def send(self, line: str) -> None:
        print(line, file=self.process.stdin, flush=True)

    def read(self) -> Json:
        assert self.process.stdout
        response: Json = json.loads(self.process.stdout.readline())
        return response

    def ask(self, query: Json | str) -> list[Json]:
        """All the responses: the warnings, and then the error or the turns in order."""
        self.send(query if isinstance(query, str) else json.dumps(query))
        turns = (
            1
            if isinstance(query, str) or not isinstance(query.get("analyzeTurns"), list)
            else len(query["analyzeTurns"])
        )
        responses = [self.read()]
        while "error" not in responses[-1] and sum("warning" not in response for response in responses) < turns:
            responses.append(self.read())
        return sorted(responses, key=lambda response: response.get("turnNumber", -1))

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()


def played(papan: str, width: int, height: int, seed: int, start: list[list[str]]) -> list[list[str]]:
    """A whole game at one visit a move, after some first moves."""
    options = ["--size", f"{width}x{height}", "--nodes", "1", "--resign", "off", "--threads", "1", "--seed", str(seed)]
    moves = start.copy()
    with Engine(*shlex.split(papan), *options) as engine:
        for color, move in moves:
            engine.ask(f"play {color} {move}")
        while len(moves) < 2 * width * height and [move for _, move in moves[-2:]] != ["pass"] * 2:
            color = "W" if moves and moves[-1][0] == "B" else "B"
            moves.append([color, engine.ask(f"genmove {color}")])
    return moves


def good_queries(papan: str, chance: random.Random, has_human: bool) -> Iterator[Json]:
    for number in range(100):
        width, height = [(9, 9), (7, 7), (13, 9), (9, 9), (19, 19)][number % 5]
        handicap = [["B", "C3"], ["B", "E5"], ["B", "C5"]] * (number % 3 == 1)
        moves = played(papan, width, height, chance.randrange(1000), handicap)
        query: Json = {"boardXSize": width, "boardYSize": height, "rules": RULES[number % len(RULES)]}
        if number % 2:
            query["initialStones"], moves = handicap, moves[len(handicap) :]
        query["moves"] = moves
        query["analyzeTurns"] = sorted({chance.randrange(len(moves)), len(moves) - chance.randrange(4)})
        query |= {f"include{flag}": True for flag in FLAGS if flag in ["Policy", "Ownership"] or chance.random() < 0.6}
        query["overrideSettings"] = chance.choice(SETTINGS).copy()
        if width != height:
            # Only KataGo transposes such a board.
            query["overrideSettings"].pop("rootNumSymmetriesToSample", None)
        if has_human:
            query["overrideSettings"]["humanSLProfile"] = chance.choice(PROFILES)
        if chance.random() < 0.6:
            query["komi"] = chance.choice([7.5, 7, 6.5, 0.5, -3])
        if number % 6 == 5:
            query |= {"maxVisits": 6, "analysisPVLen": 2, "analyzeTurns": [0, len(moves) // 3]}
            query["avoidMoves"] = [{"player": player, "moves": ["D4", "pass"], "untilDepth": 3} for player in "BW"]
        elif number % 11 == 0:
            query |= {"maxVisits": 6, "analyzeTurns": [0]}
        yield query


def all_queries(papan: str, seed: int, has_human: bool) -> list[Json | str]:
    plain = {"boardXSize": 9, "boardYSize": 9, "rules": "japanese", "moves": [["B", "E5"]], "includePolicy": True}
    faulty = [{name: value for name, value in (plain | fault).items() if value is not None} for fault in FAULTS]
    good = good_queries(papan, random.Random(seed), has_human)
    queries = [*faulty, *ACTIONS]
    queries += [next(good) for _ in range(100 - len(queries) - len(BAD_LINES))]
    return [*({"id": f"q{number}"} | query for number, query in enumerate(queries)), *BAD_LINES]


def shape(value: object) -> object:
    """The names and types in a value. `isSymmetryOf` is on some moves and not on others."""
    if isinstance(value, dict):
        return {name: shape(item) for name, item in value.items() if name not in ["thisHash", "isSymmetryOf"]}
    if isinstance(value, list):
        return sorted({json.dumps(shape(item), sort_keys=True) for item in value})
    return type(value).__name__


def differences(ours: Json, theirs: Json) -> Iterator[tuple[str, float]]:
    for name, value in theirs.items():
        if isinstance(value, dict):
            yield from differences(ours[name], value)
        elif isinstance(value, float):
            yield name, abs(ours[name] - value)
        elif isinstance(value, list) and name != "moveInfos":
            yield name, max(abs(a - b) for a, b in zip(ours[name], value, strict=True))
        elif name not in ["thisHash", "symHash"]:
            yield name, float(ours[name] != value)


def compare(ours: Json, theirs: Json, is_one_visit: bool, worst: dict[str, float]) -> str:
    """Returns the kind of response."""
    for kind in ["error", "warning"]:
        if kind in theirs or kind in ours:
            assert kind in theirs and kind in ours, f"only one has the {kind}"
            assert all(ours.get(name) == theirs[name] for name in theirs.keys() - {kind}), "another field is blamed"
            assert ours[kind].startswith("Illegal move") == theirs[kind].startswith("Illegal move")
            return kind
    assert shape(ours) == shape(theirs), f"the fields differ:\n{shape(ours)}\n{shape(theirs)}"
    if "action" in theirs:
        return "action"
    if not is_one_visit:
        assert ours["rootInfo"]["visits"] == theirs["rootInfo"]["visits"], "the visits differ"
        return "search"
    for name, difference in differences(ours, theirs):
        assert difference <= TOLERANCES.get(name, 0.001), f"{name} differs by {difference}"
        worst[name] = max(difference, worst.get(name, 0))
    return "one visit"


def write_human_network(path: Path, chance: random.Random) -> None:
    """A small human-style network of random weights, in KataGo's format 15."""

    def array(length: int, mean: float, spread: float) -> bytes:
        return b"@BIN@" + struct.pack(f"<{length}f", *(chance.gauss(mean, spread) for _ in range(length))) + b"\n"

    def convolution(side: int, inputs: int, outputs: int) -> bytes:
        weights = array(side * side * inputs * outputs, 0, inputs**-0.5 / side)
        return f"conv {side} {side} {inputs} {outputs} 1 1\n".encode() + weights

    def matrix(inputs: int, outputs: int, has_bias: bool = False) -> bytes:
        bias = f"bias {outputs}\n".encode() + array(outputs, 0, 0.3) if has_bias else b""
        return f"matrix {inputs} {outputs}\n".encode() + array(inputs * outputs, 0, inputs**-0.5) + bias

    def norm() -> bytes:
        return b"norm 16 1e-5 1 1\n" + b"".join(array(16, mean, 0.2) for mean in [0, 1, 1, 0]) + mish

    mish = b"mish ACTIVATION_MISH\n"
    parts = [b"random-human 15 22 19 20 20 20 20 40 0.25 30 1 0 0 0 0 0 0 0 trunk 1 16 16 16 16 16 0 0 0 0 0 0\n"]
    parts += [convolution(3, 22, 16), matrix(19, 16)]
    parts += [b"metadata 192\n", matrix(192, 24, True), mish, matrix(24, 24, True), mish, matrix(24, 16)]
    parts += [b"ordinary_block block\n", norm(), convolution(3, 16, 16), norm(), convolution(3, 16, 16), norm()]
    parts += [b"policy\n", convolution(1, 16, 16), convolution(1, 16, 16), norm(), matrix(48, 16), norm()]
    parts += [convolution(1, 16, 2), matrix(48, 16, True), mish, matrix(16, 2)]
    parts += [b"value\n", convolution(1, 16, 16), norm(), matrix(48, 16, True), mish]
    parts += [matrix(16, 3, True), matrix(16, 6, True), convolution(1, 16, 1)]
    path.write_bytes(gzip.compress(b"".join(parts)))


def differ(arguments: argparse.Namespace, folder: Path) -> None:
    (folder / "analysis.cfg").write_text(CONFIG)
    flags = ["analysis", "-model", arguments.net, "-config", str(folder / "analysis.cfg")]
    if arguments.human == "random":
        arguments.human = folder / "human.bin.gz"
        write_human_network(arguments.human, random.Random(arguments.seed))
    if arguments.human:
        flags += ["-human-model", str(arguments.human)]
    worst: dict[str, float] = {}
    kinds: Counter[str] = Counter()
    queries = all_queries(arguments.papan, arguments.seed, bool(arguments.human))
    failures = 0
    with Server(arguments.papan, *flags, "--precision", "f32") as papan, Server(arguments.katago, *flags) as katago:
        for query in queries:
            try:
                for ours, theirs in zip(papan.ask(query), katago.ask(query), strict=True):
                    kinds[compare(ours, theirs, isinstance(query, dict) and "maxVisits" not in query, worst)] += 1
            except (AssertionError, ValueError) as failure:
                failures += 1
                print(f"{failure}\n  in {json.dumps(query)}")
    print(
        f"{len(queries)} queries, {failures} differ. Responses:", ", ".join(f"{n} {kind}" for kind, n in kinds.items())
    )
    print("Largest differences:", ", ".join(f"{name} {error:.5f}" for name, error in sorted(worst.items()) if error))
    assert not failures


def memory(arguments: argparse.Namespace, _: Path) -> None:
    """Reads the resident memory from Linux's /proc, after each tenth of the queries."""
    chance = random.Random(arguments.seed)
    size = arguments.size
    games = [played(arguments.papan, size, size, seed, []) for seed in range(40)]
    model = ["-model", arguments.net] * (arguments.net != "embedded")
    with Server(arguments.papan, "analysis", *model, "--hash", str(arguments.hash)) as papan:

        def resident() -> float:
            return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{papan.process.pid}/status").read_text())[0]) / 1024

        plain: Json = {"id": "q", "boardXSize": size, "boardYSize": size, "rules": "chinese", "includeOwnership": True}
        papan.ask(plain | {"moves": [], "maxVisits": 1})
        levels, start = [resident()], time.monotonic()
        for _tenth in range(10):
            for _number in range(arguments.queries // 10):
                game = chance.choice(games)
                query = {"moves": game[: chance.randrange(len(game))], "komi": chance.randrange(-40, 40) / 2}
                papan.send(json.dumps(plain | query | {"maxVisits": arguments.visits}))
            assert all("rootInfo" in papan.read() for _ in range(arguments.queries // 10))
            levels.append(resident())
    print(f"{arguments.queries} queries in {time.monotonic() - start:.0f} s; MB:", *(f"{mb:.0f}" for mb in levels))
    assert levels[-1] - levels[0] <= 1.1 * arguments.hash, "the queries took more than the hash"
    assert levels[-1] - levels[5] <= 0.1 * arguments.hash, "the memory is not level"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=["differ", "memory"])
    parser.add_argument("net", help="a KataGo network; for memory, also `embedded`")
    parser.add_argument("--papan", default="target/release/papan")
    parser.add_argument("--katago", default="katago")
    parser.add_argument("--human", help="a human-style network, or `random` for one of random weights")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--queries", type=int, default=10_000)
    parser.add_argument("--visits", type=int, default=2)
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--hash", type=int, default=64)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"differ": differ, "memory": memory}[arguments.check](arguments, Path(folder))


if __name__ == "__main__":
    main()
