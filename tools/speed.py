#!/usr/bin/env python3
"""Time one of papan's benchmarks beside a peer, in turns, and print the ratio of the medians.

The peer's command must do the stated amount of work and exit. Its whole run is timed, start-up included, so give
it enough work. With --footprint, print papan's start-up time, its idle memory, the time to its first Othello move,
and how soon input stops its analysis instead.
"""

import argparse
import re
import shlex
import statistics
import subprocess
import time
from pathlib import Path


def papan_rate(papan: str, benchmark: str) -> float:
    output = subprocess.run([papan, "bench", benchmark], check=True, capture_output=True, text=True).stdout
    return float(output.splitlines()[-1].split()[4])


def peer_rate(command: str, work: float) -> float:
    start = time.perf_counter()
    subprocess.run(shlex.split(command), check=True, stdin=subprocess.DEVNULL, capture_output=True)
    return work / (time.perf_counter() - start)


def footprint(papan: str) -> tuple[float, float]:
    """Milliseconds from starting papan to the reply to `name`, and its resident megabytes then (Linux)."""
    start = time.perf_counter()
    with subprocess.Popen([papan], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as engine:
        assert engine.stdin and engine.stdout
        engine.stdin.write(b"name\n")
        engine.stdout.readline()
        elapsed = time.perf_counter() - start
        resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{engine.pid}/status").read_text())
        assert resident
        return 1000 * elapsed, int(resident[1]) / 1024


def first_move(papan: str, flags: str) -> float:
    """Milliseconds from starting papan to its exit after one move, which must load the weights."""
    start = time.perf_counter()
    subprocess.run([papan, *flags.split()], input=b"genmove b\n", check=True, capture_output=True)
    return 1000 * (time.perf_counter() - start)


def stop_times(papan: str, game: str, rounds: int) -> list[float]:
    """Milliseconds from interrupting an analysis to the reply to the command that interrupted it."""
    pipe, times = subprocess.PIPE, []
    with subprocess.Popen([papan, "--game", game, "--move-time", "0.02"], stdin=pipe, stdout=pipe) as engine:
        assert engine.stdin and engine.stdout
        for turn in range(rounds):
            engine.stdin.write(f"genmove {'bw'[turn % 2]}\nkata-analyze 10\n".encode())
            engine.stdin.flush()
            time.sleep(0.05 + 0.1 * (turn % 4))
            start = time.perf_counter()
            engine.stdin.write(b"1 name\n")
            engine.stdin.flush()
            while not engine.stdout.readline().startswith(b"=1"):
                pass
            times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", nargs="?", help="a name from `papan bench`")
    parser.add_argument("--peer", help="the peer's command line")
    parser.add_argument("--work", type=float, help="the leaves or playouts that the peer's command does")
    parser.add_argument("--footprint", action="store_true")
    parser.add_argument("--papan", default="target/release/papan")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()

    if args.footprint:
        times, sizes = zip(*(footprint(args.papan) for _ in range(args.rounds)), strict=True)
        print(f"name: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms; idle {max(sizes):.1f} MB")
        for flags in ["", "--nodes 1000", "--size 6 --nodes 1000", "--size 12 --nodes 1000"]:
            worst = max(first_move(args.papan, f"--game othello {flags}") for _ in range(args.rounds))
            print(f"othello {flags or 'from the book'}: first move within {worst:.1f} ms")
        for game in ["go", "othello", "gomoku", "renju", "tictactoe"]:
            print(f"{game}: analysis stops within {max(stop_times(args.papan, game, args.rounds)):.1f} ms")
        return
    if not (args.benchmark and args.peer and args.work):
        parser.error("give a benchmark, --peer and --work")
    rounds = [(papan_rate(args.papan, args.benchmark), peer_rate(args.peer, args.work)) for _ in range(args.rounds)]
    ours, theirs = (statistics.median(rates) for rates in zip(*rounds, strict=True))
    print(f"{args.benchmark}: papan {ours:,.0f}/s, peer {theirs:,.0f}/s, ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
