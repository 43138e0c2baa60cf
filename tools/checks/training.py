"""Check tools/train.py at a small scale, and self-play spread by tools/cluster.py against an unsharded run.

Usage: training.py PAPAN
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from gtp import Engine

TOOLS = Path(__file__).parent.parent


def rounds_give_weights_that_play(papan: str, folder: Path, name: str, scale: float, board: str) -> None:
    places = ["--papan", papan, "--work", str(folder / "work"), "--out", str(folder)]
    command = [sys.executable, str(TOOLS / "train.py"), name, "--scale", str(scale), *places]
    first, resumed = (subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout for _ in range(2))
    assert first == resumed and first.count("against round") >= 3, first
    with Engine(papan, *board.split(), "--depth", "3", "--seed", "1", "--threads", "1") as engine:
        embedded = engine.ask("papan-explain")
        engine.ask(f"papan-set net {folder / name}.weights")
        assert engine.ask("papan-explain") != embedded
    print(f"tools/train.py {name} runs its rounds, resumes, and gives weights that play")


def shards_equal_a_whole_run(papan: str, folder: Path) -> None:
    play = [papan, *shlex.split("train play --game othello --size 6 --depth 1 --solve 6 --games 1100")]
    subprocess.run([*play, "--out", str(folder / "whole")], check=True)
    flags = ["--shards", "3", "--workers", "2", "--gather", shlex.join([papan, "train", "merge"])]
    cluster = [sys.executable, str(TOOLS / "cluster.py"), *flags, "--out", str(folder / "gathered")]
    subprocess.run([*cluster, "--", *play], check=True)
    whole, gathered = (
        {file.name: file.read_bytes() for file in (folder / name).glob("*.games")} for name in ["whole", "gathered"]
    )
    assert whole == gathered and len(whole) == 5
    print("The gathered batches equal the unsharded ones")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rounds_give_weights_that_play(
            os.path.abspath(sys.argv[1]), Path(scratch), "othello-6", 0.01, "--game othello --size 6"
        )
        rounds_give_weights_that_play(os.path.abspath(sys.argv[1]), Path(scratch), "line", 0.003, "--game renju")
        shards_equal_a_whole_run(os.path.abspath(sys.argv[1]), Path(scratch))
