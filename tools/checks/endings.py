#!/usr/bin/env python3
"""Asks a GTP engine for the dead stones and scores of finished games of Go, and compares them with known ones."""

import argparse
import csv
import shlex
import tarfile
import tempfile
import time
from pathlib import Path

from gtp import Engine

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


def dead(engine: Engine) -> set[str]:
    return set(engine.ask("final_status_list dead").upper().split())


def counted_games(engine: Engine, data: Path, scratch: Path) -> tuple[int, int]:
    """The numbers of wrong lists and of wrong scores."""
    with (data / "counted-games.tsv").open() as table:
        rows = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
    with tarfile.open(data / "cwi-pro-games.tar.xz") as archive:
        for member in archive:
            if (name := Path(member.name).name) in rows and (file := archive.extractfile(member)):
                (scratch / name).write_bytes(file.read())
    wrong_lists = wrong_scores = 0
    slowest = 0.0
    for name, row in rows.items():
        engine.ask(f"loadsgf {scratch / name}")
        engine.send(f"kgs-rules {row['rules']}")
        engine.ask(f"komi {row['komi']}")
        start = time.monotonic()
        found = dead(engine)
        score = engine.ask("final_score") if row["neutral_points"] == "0" else row["result"]
        slowest = max(slowest, time.monotonic() - start)
        if found != set(row["dead"].split()) or score != row["result"]:
            print(f"{name}: {score} for {row['result']}; wrong about", *sorted(found ^ set(row["dead"].split())))
        wrong_lists += found != set(row["dead"].split())
        wrong_scores += score != row["result"]
    exact = sum(row["neutral_points"] == "0" for row in rows.values())
    print(f"{len(rows) - wrong_lists} of {len(rows)} lists and {exact - wrong_scores} of {exact} scores are right")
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
            right, total = right + (is_loaded and dead(engine) == wanted), total + 1
    print(f"{right} of {total} lists of the hard endings are right")
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with counted-games.tsv and the two archives")
    parser.add_argument("--engine", default="target/release/papan")
    parser.add_argument("--only", choices=["counted", "hard"])
    parser.add_argument("--most-wrong", type=int, default=1, help="of the counted games' lists")
    parser.add_argument("--least-hard", type=int, default=0, help="right lists of the hard endings")
    arguments = parser.parse_args()
    with Engine(*shlex.split(arguments.engine)) as engine, tempfile.TemporaryDirectory() as folder:
        hard = (
            arguments.least_hard if arguments.only == "counted" else hard_endings(engine, arguments.data, Path(folder))
        )
        lists, scores = (0, 0) if arguments.only == "hard" else counted_games(engine, arguments.data, Path(folder))
    assert hard >= arguments.least_hard and lists <= arguments.most_wrong and not scores, "too many are wrong"


if __name__ == "__main__":
    main()
