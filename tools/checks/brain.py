"""A minimal Gomocup manager, for measuring against other engines."""

import re
import shlex
import subprocess
import time
from types import TracebackType

Point = tuple[int, int]
# Rapfi drops the commands that come just after its reply.
READY_DELAY = 0.02


class Brain:
    def __init__(self, command: str, size: int, rule: int, seconds: float) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe, encoding="utf-8")
        self.ask(f"START {size}", "OK")
        self.tell(f"INFO rule {rule}\nINFO timeout_match 0\nINFO timeout_turn {round(1000 * seconds)}")

    def tell(self, text: str) -> None:
        print(text, file=self.process.stdin, flush=True)

    def ask(self, text: str, reply: str) -> list[str]:
        """The lines up to the one that matches the reply."""
        assert self.process.stdout
        self.tell(text)
        lines: list[str] = []
        while not (lines and re.fullmatch(reply, lines[-1])):
            line = self.process.stdout.readline()
            if not line or line.startswith(("ERROR", "UNKNOWN")):
                raise OSError(f"the engine answered {text.split()[0]} with {line.strip() or 'nothing'}")
            lines.append(line.strip())
        return lines

    def move(self, moves: list[Point]) -> tuple[Point, list[str], float]:
        """Its move after these, which alternate, what it said on the way, and the seconds that it took."""
        time.sleep(READY_DELAY)
        start = time.perf_counter()
        stones = "".join(f"{x},{y},{1 + (len(moves) - number) % 2}\n" for number, (x, y) in enumerate(moves))
        *messages, reply = self.ask(f"BOARD\n{stones}DONE", r"\d+,\d+")
        x, y = reply.split(",")
        return (int(x), int(y)), messages, time.perf_counter() - start

    def __enter__(self) -> "Brain":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.process.kill()
        self.process.communicate()
