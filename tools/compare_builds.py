#!/usr/bin/env python3
"""Compare two builds of papan on `papan bench`: their signatures, and the new one's speed as a share of the old.

A shared machine's speed drifts by more than a refactor changes it. So both builds run the same benchmark in turns of a
few hundredths of a second, never both at once, and their CPU times are compared. Unix only.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import time

TURN_SECONDS = 0.03


def in_turns(programs: list[str], benchmark: str) -> list[tuple[float, str]]:
    """Each program's CPU seconds and signature."""
    processes = []
    for program in programs:
        processes.append(subprocess.Popen([program, "bench", benchmark], stdout=subprocess.PIPE, text=True))
        os.kill(processes[-1].pid, signal.SIGSTOP)
    seconds: dict[int, float] = {}
    while len(seconds) < len(processes):
        for process in (process for process in processes if process.pid not in seconds):
            os.kill(process.pid, signal.SIGCONT)
            time.sleep(TURN_SECONDS)
            os.kill(process.pid, signal.SIGSTOP)
            _, status, usage = os.wait4(process.pid, os.WUNTRACED)
            if not os.WIFSTOPPED(status):
                process.returncode = os.waitstatus_to_exitcode(status)
                seconds[process.pid] = usage.ru_utime + usage.ru_stime
    if any(process.returncode for process in processes):
        sys.exit(f"{benchmark} failed")
    return [(seconds[process.pid], process.communicate()[0].split()[-1]) for process in processes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("benchmarks", nargs="*", metavar="NAME", help="whole names (all)")
    parser.add_argument("--rounds", type=int, default=5, help="the median of this many is shown (5)")
    parser.add_argument("--least", type=float, default=0.97, help="fail below this speed (0.97)")
    args = parser.parse_args()
    if not args.benchmarks:
        table = subprocess.run([args.old, "bench"], check=True, capture_output=True, text=True).stdout
        args.benchmarks = [line.split()[0] for line in table.splitlines()[2:]]
    # The cores of one machine need not be equally fast.
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    passed = True
    for benchmark in args.benchmarks:
        rounds = [in_turns([args.old, args.new], benchmark) for _ in range(args.rounds)]
        speeds = [old[0] / new[0] for old, new in rounds]
        speed = statistics.median(speeds)
        signatures = sorted({signature for results in rounds for _, signature in results})
        print(
            f"{benchmark:18}{speed:6.3f}  ({min(speeds):.3f} to {max(speeds):.3f})  {' and '.join(signatures)}",
            flush=True,
        )
        passed &= speed >= args.least and len(signatures) == 1
    if not passed:
        sys.exit("A signature changed, or a speed fell")


if __name__ == "__main__":
    main()
