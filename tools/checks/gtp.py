"""A minimal GTP client for the checks."""

import subprocess
from types import TracebackType
from typing import IO


class Engine:
    def __init__(self, *command: str, stderr: int | IO[bytes] = subprocess.DEVNULL) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, encoding="utf-8")

    def send(self, command: str) -> tuple[bool, str]:
        """Whether the command succeeded, and the text of the reply."""
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        lines: list[str] = []
        while (line := self.process.stdout.readline()) != "\n":
            assert line, f"no reply to {command}"
            lines.append(line)
        reply = "".join(lines)
        return reply.startswith("="), reply[1:].strip()

    def ask(self, command: str) -> str:
        succeeded, reply = self.send(command)
        assert succeeded, f"{command}: {reply}"
        return reply

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.process.kill()
        self.process.communicate()
