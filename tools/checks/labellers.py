"""The opinions of a network and of GNU Go on a position, neither of which goes through papan's own count."""

import subprocess
import tempfile
from pathlib import Path

from goban import Point, Position
from gtp import Engine


def load(engine: Engine, record: str) -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".sgf") as file:
        print(record, file=file, flush=True)
        engine.ask(f"loadsgf {file.name}")


def ownership(network: Engine, position: Position, mover: str, properties: str) -> dict[Point, float]:
    """From -1 for White to 1 for Black, by a search with the engine's own limit."""
    load(network, position.record(f"{properties}PL[{mover.upper()}]"))
    reply = network.ask(f"kata-genmove_analyze {mover} 100000 ownership true maxmoves 1")
    values = reply.rpartition("ownership")[2].split()
    points = sorted(position.points(), key=lambda point: (-point[0], point[1]))
    return {point: float(value) * (1 if mover == "b" else -1) for point, value in zip(points, values, strict=False)}


def hold(position: Position, owners: dict[Point, float], chain: set[Point]) -> float:
    """From -1 for a dead chain to 1 for a living one."""
    return sum(owners[point] for point in chain) / len(chain) * (1 if position.stones[min(chain)] == "b" else -1)


def ask_gnugo(gnugo: list[str], record: str, commands: list[str], seconds: float) -> list[str] | None:
    """The replies, in upper case, or None if GNU Go failed or took too long."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "position.sgf").write_text(record)
        script = "".join(f"{command}\n" for command in [f"loadsgf {path}", *commands])
        try:
            done = subprocess.run(
                [*gnugo, "--mode", "gtp", "--seed", "1"], input=script, capture_output=True, text=True, timeout=seconds
            )
        except subprocess.TimeoutExpired:
            return None
    replies = [reply[1:].strip().upper() for reply in done.stdout.split("\n\n") if reply.startswith("=")]
    return replies[1:] if len(replies) == len(commands) + 1 else None
