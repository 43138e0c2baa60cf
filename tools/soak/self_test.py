"""Shows that the checks can fail: each fault of `faulty.py` must be caught as what it is."""

import sys
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from lives import LONG, STREAMS, Life

# The wrapper's fault, the kind of fault to be found, and the protocols. Some checks are the same in all three.
CASES = [
    ("none", "", [*STREAMS]),
    ("drop", "reply", [*STREAMS]),
    ("extra", "reply", [*STREAMS]),
    ("illegal", "move", [*STREAMS]),
    ("board", "change", [*STREAMS]),
    ("option", "change", ["gtp"]),
    ("hang", "hang", ["gtp"]),
    ("deaf", "hang", ["gtp"]),
    ("panic", "panic", ["gomocup"]),
    ("crash", "exit", ["nboard"]),
    ("leak", "memory", ["nboard"] if Path("/proc/self/status").exists() else []),
]


def self_test(papan: str, seed: int, pool: Executor) -> bool:
    def life(fault: str, protocol: str) -> Life:
        program = (sys.executable, str(Path(__file__).absolute().with_name("faulty.py")), fault, papan)
        # A fault ends a life at once, so the length is only a bound.
        length = {"none": LONG // 4, "leak": LONG}.get(fault, 10 * LONG)
        return Life(program, protocol, length, str(seed), 2 if fault in ("hang", "deaf") else 20)

    cases = [(fault, kind, protocol) for fault, kind, protocols in CASES for protocol in protocols]
    outcomes = pool.map(partial(Life.run, save=False), [life(fault, protocol) for fault, _, protocol in cases])
    passed = True
    for (fault, kind, protocol), outcome in zip(cases, outcomes, strict=True):
        passed &= outcome.fault == kind
        found = outcome.report.partition("\n")[0] or "no fault"
        print(f"{'ok' if outcome.fault == kind else 'WRONG':6}{protocol:8}{fault:8}{found:.90}")
    return passed
