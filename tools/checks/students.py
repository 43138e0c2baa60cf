#!/usr/bin/env python3
"""Runs what a student would: the commands in the pages on methods and trees, and the examples.

Usage: students.py PAPAN EXAMPLES [--all], where EXAMPLES is the folder of the built examples. Without --all it leaves
out the studies' long matches, and the crate that builds an example outside the repository.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
BOARDS = {"go": 5, "othello": 6, "gomoku": 9, "renju": 9, "tictactoe": 3}


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def follow(page: str, until: str | None = None) -> None:
    """Each line of a text block that follows some commands must be in their output, where ... stands for anything."""
    text = (REPO / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(
        r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", text[: text.index(until) if until else None], re.S
    )
    assert blocks, f"{page} has no commands"
    for commands, expected in blocks:
        lines = [" ".join(line.split()) for line in run("bash", "-euo", "pipefail", "-c", commands).splitlines()]
        for wanted in expected.splitlines():
            pattern = ".*".join(map(re.escape, " ".join(wanted.split()).split("...")))
            assert any(re.fullmatch(pattern, line) for line in lines), f"{commands}gave no line {wanted!r}: {lines}"
    print(f"{len(blocks)} blocks of commands in {page} do as it says")


def enters(engine: str, game: str, size: int, out: Path) -> None:
    rival = f"papan --game {game} --method greedy"
    run(
        "papan",
        "match",
        *f"--game {game} --size {size} --games 2 --seed 1".split(),
        "--out",
        out,
        "--engine",
        engine,
        "--engine",
        rival,
    )
    reasons = [json.loads(line)["reason"] for line in (out / "games.jsonl").read_text().splitlines()]
    assert len(reasons) == 2 and set(reasons) <= {"score", "line"}, f"{engine} in {game}: {reasons}"


def plays_othello(program: Path, out: Path) -> None:
    enters(shlex.quote(str(program)), "othello", 8, out)
    result = run(program, "match")
    assert sum(map(int, re.findall(r"[-+=](\d+)", result)[:3])) == 40, result
    print(f"The Othello example enters a match, and plays one of its own: {result}", end="")


def built_outside() -> Path:
    """By a crate that depends on the committed history."""
    Path("crate/src").mkdir(parents=True)
    manifest = f'[package]\nname = "mine"\nedition = "2024"\n[dependencies]\npapan = {{ git = "{REPO.as_uri()}" }}\n'
    Path("crate/Cargo.toml").write_text(manifest)
    shutil.copy(REPO / "examples" / "othello_evaluation.rs", "crate/src/main.rs")
    run("cargo", "build", "--quiet", "--manifest-path", "crate/Cargo.toml", "--target-dir", "crate/target")
    return Path("crate/target/debug/mine").resolve()


def main(papan: Path, examples: Path, is_whole: bool) -> None:
    os.environ["PATH"] = f"{papan.parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        follow("methods.md", None if is_whole else "## The methods")
        follow("trees.md")
        for game, size in BOARDS.items():
            enters(shlex.join([sys.executable, str(REPO / "examples" / "player.py")]), game, size, Path(game))
        print("The Python player finishes a match in every game")
        reports = run(examples / "analyze_folder", "tictactoe", "500").splitlines()
        assert len(reports) == 2 and all("Black agreed in" in report for report in reports), reports
        plays_othello(built_outside() if is_whole else examples / "othello_evaluation", Path("own"))
        os.chdir(REPO)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), "--all" in sys.argv[3:])
