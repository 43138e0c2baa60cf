#!/usr/bin/env python3
"""Asks a GTP engine for the dead stones and scores of finished games of Go, and compares them with known ones."""

import argparse
import csv
import json
import shlex
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path

from goban import Position
from gtp import Engine
from labellers import load

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


def dead(engine: Engine) -> set[str]:
    return set(engine.ask("final_status_list dead").upper().split())


def differences(found: set[str], wanted: set[str]) -> str:
    lists = {"wrongly dead": found - wanted, "wrongly alive": wanted - found}
    return "; ".join(" ".join([fault, *sorted(stones)]) for fault, stones in lists.items() if stones) or "right list"


def counted_games(engine: Engine, data: Path, scratch: Path) -> tuple[int, int]:
    """The numbers of wrong lists and of wrong scores."""
    with (data / "counted-games.tsv").open() as table:
        rows = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
    with tarfile.open(data / "cwi-pro-games.tar.xz") as archive:
        for member in archive:
            if (name := Path(member.name).name) in rows and (file := archive.extractfile(member)):
                (scratch / name).write_bytes(file.read())
    wrong_lists = wrong_scores = right_with_neutral = 0
    slowest = 0.0
    for name, row in rows.items():
        engine.ask(f"loadsgf {scratch / name}")
        engine.send(f"kgs-rules {row['rules']}")
        engine.ask(f"komi {row['komi']}")
        start = time.monotonic()
        found = dead(engine)
        score = engine.ask("final_score")
        slowest = max(slowest, time.monotonic() - start)
        if row["neutral_points"] != "0":
            right_with_neutral += score == row["result"]
            score = row["result"]
        if found != set(row["dead"].split()) or score != row["result"]:
            print(f"{name}: {score} for {row['result']}; wrong about", *sorted(found ^ set(row["dead"].split())))
        wrong_lists += found != set(row["dead"].split())
        wrong_scores += score != row["result"]
    exact = sum(row["neutral_points"] == "0" for row in rows.values())
    print(f"{len(rows) - wrong_lists} of {len(rows)} lists and {exact - wrong_scores} of {exact} scores are right")
    print(f"{right_with_neutral} of the {len(rows) - exact} games with neutral points get the recorded score")
    print(f"The slowest game took {slowest:.2f} s")
    return wrong_lists, wrong_scores


def hard_endings(engine: Engine, data: Path, scratch: Path) -> int:
    """The number of right lists. Only the marks on stones count."""
    right = total = 0
    with tarfile.open(data / "ogs-endings.tar.gz") as archive:
        for member in archive:
            if not (member.name.endswith(".game") and (file := archive.extractfile(member))):
                continue
            lines = [line.split() for line in file.read().decode().splitlines() if line.strip() and line[0] != "#"]
            (_, height), (_, width), (_, mover), *rows = lines
            cells = [
                (x, y, rows[y][x], rows[int(height) + y][x]) for y in range(int(height)) for x in range(int(width))
            ]
            black, white = (
                "".join(f"[{chr(97 + x)}{chr(97 + y)}]" for x, y, c, _ in cells if c == of) for of in ["1", "-1"]
            )
            size, player = width if width == height else f"{width}:{height}", "B" if mover == "1" else "W"
            setup = "AB" * bool(black) + black + "AW" * bool(white) + white
            (scratch / "ending.sgf").write_text(f"(;GM[1]SZ[{size}]KM[6.5]RU[Japanese]{setup}PL[{player}])")
            wanted = {f"{COLUMNS[x]}{int(height) - y}" for x, y, cell, mark in cells if cell != "0" and mark != "0"}
            is_loaded, _ = engine.send(f"loadsgf {scratch / 'ending.sgf'}")
            found = dead(engine) if is_loaded else None
            if found != wanted:
                print(f"{Path(member.name).name}:", "not loaded" if found is None else differences(found, wanted))
            right, total = right + (found == wanted), total + 1
    print(f"{right} of {total} lists of the hard endings are right")
    return right


def generated(engine: Engine, arguments: argparse.Namespace) -> None:
    """Checks the agreed labels in a file from make_endings.py."""
    totals: Counter[str] = Counter()
    right: Counter[str] = Counter()
    wrong_winners = right_scores = 0
    times = []
    # A line without its end is still being written.
    for number, line in enumerate(arguments.generated.read_text().split("\n")[:-1], 1):
        if not (row := json.loads(line))["agreed"]:
            continue
        load(engine, row["sgf"])
        start = time.monotonic()
        found = dead(engine)
        middle = time.monotonic()
        score = engine.ask("final_score")
        times.append((max(middle - start, time.monotonic() - middle), number))
        wanted, is_wrong_winner = set(row["dead"]), score[0] != row["score"][0]
        totals[row["kind"]] += 1
        right[row["kind"]] += found == wanted
        right_scores += score == row["score"]
        wrong_winners += is_wrong_winner
        if found != wanted or is_wrong_winner:
            position, rules = Position.at_end(row["sgf"]), row["sgf"].partition("RU[")[2].partition("]")[0]
            print(f"Line {number}, {row['kind']} ({row['name']}), {rules} rules: {score} for {row['score']}")
            print(differences(found, wanted), position.picture(position.named(found ^ wanted)), sep="\n")
    for kind, total in totals.most_common():
        print(f"{kind}: {right[kind]} of {total} lists are right")
    percent, (slowest, number) = 100 * right.total() / totals.total(), max(times)
    print(f"{right.total()} of {totals.total()} lists ({percent:.2f}%) and {right_scores} scores are right")
    print(f"{wrong_winners} winners are wrong")
    print(
        f"A count took {sum(t for t, _ in times) / len(times):.3f} s on average, and {slowest:.2f} s on line {number}"
    )
    assert percent >= arguments.least_percent and wrong_winners <= arguments.most_wrong_winners, "too many are wrong"
    assert slowest <= arguments.most_seconds, "a count is too slow"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("data", type=Path, nargs="?", help="the folder with counted-games.tsv and the two archives")
    source.add_argument("--generated", type=Path, metavar="FILE", help="endings from make_endings.py")
    parser.add_argument("--engine", default="target/release/papan")
    parser.add_argument("--only", choices=["counted", "hard"])
    parser.add_argument("--most-wrong", type=int, default=1, help="of the counted games' lists")
    parser.add_argument("--least-hard", type=int, default=0, help="right lists of the hard endings")
    parser.add_argument("--least-percent", type=float, default=99.5, help="right lists of the generated endings")
    parser.add_argument("--most-wrong-winners", type=int, default=0, help="of the generated endings")
    parser.add_argument("--most-seconds", type=float, default=float("inf"), help="for counting a generated ending")
    arguments = parser.parse_args()
    with Engine(*shlex.split(arguments.engine)) as engine, tempfile.TemporaryDirectory() as folder:
        if arguments.generated:
            generated(engine, arguments)
            return
        hard = (
            arguments.least_hard if arguments.only == "counted" else hard_endings(engine, arguments.data, Path(folder))
        )
        lists, scores = (0, 0) if arguments.only == "hard" else counted_games(engine, arguments.data, Path(folder))
    assert hard >= arguments.least_hard and lists <= arguments.most_wrong and not scores, "too many are wrong"


if __name__ == "__main__":
    main()
