"""Play a whole game of `papan play` in a real terminal (tmux), by mouse and keys, and see that it cleans up.

Usage: terminal.py PAPAN
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path


class Terminal:
    """A shell in a tmux server of its own."""

    def __init__(self, folder: Path) -> None:
        self.socket = str(folder / "tmux")
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", "80", "-y", "24", "-c", str(folder), "sh")

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-S", self.socket, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", text)

    def click(self, x: int, y: int) -> None:
        self.type(f"\x1b[<0;{x + 1};{y + 1}M\x1b[<0;{x + 1};{y + 1}m")

    def wait_for(self, pattern: str) -> str:
        for _ in range(3000):
            if re.search(pattern, screen := self.tmux("capture-pane", "-p")):
                return screen
            time.sleep(0.01)
        raise AssertionError(f"never saw {pattern} on:\n{screen}")

    def modes(self) -> str:
        """Whether the alternate screen, the mouse and the cursor are on."""
        return self.tmux("display-message", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip()


def start(terminal: Terminal, papan: str, folder: Path) -> int:
    command = f"{shlex.quote(papan)} play --game othello --size 6 --white greedy --seed 1"
    (folder / "start").write_text(f"echo $$ >pid; exec {command}\n")
    terminal.type("clear; stty -g >before; sh start; stty -g | cmp - before && echo RESTORED-$?\r")
    terminal.wait_for("Black to move")
    assert terminal.modes() == "110"
    return int((folder / "pid").read_text())


def play_a_game(terminal: Terminal, folder: Path) -> None:
    terminal.click(3, 2)
    terminal.wait_for("A1 is invalid: the move flips no disc")
    for key in ["Right", "Right", "Down", "Enter"]:
        terminal.tmux("send-keys", key)
    played = 1
    while True:
        later = "|".join(str(number) for number in range(played + 1, 40))
        screen = terminal.wait_for(rf"(Black to move|wins|is drawn).*\n.*Move ({later}),")
        if "Black to move" not in screen:
            break
        played = int(re.findall(r"Move (\d+),", screen)[0])
        board = [line[:15] for line in screen.splitlines()]
        terminal.click(*next((line.index("*"), y) for y, line in enumerate(board) if "*" in line))
    assert played > 10 and "Games 1:" in screen, screen
    terminal.type("sgame.sgf\r")
    terminal.wait_for("Saved game.sgf")
    assert re.search(r"PW\[papan greedy]RE\[([BW]\+\d+|0)]\s+;B\[cb]", (folder / "game.sgf").read_text())
    terminal.tmux("resize-window", "-x", "40", "-y", "10")
    terminal.wait_for("too small")
    terminal.tmux("resize-window", "-x", "80", "-y", "24")
    terminal.wait_for("Games 1:")


def close_under(terminal: Terminal, process: int) -> None:
    terminal.tmux("new-window", "-d")
    terminal.tmux("kill-window")
    for _ in range(300):
        # An orphan that has ended may stay a zombie.
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(process)], capture_output=True, text=True).stdout
        if state.strip()[:1] in ("", "Z"):
            return
        time.sleep(0.1)
    os.kill(process, signal.SIGKILL)
    raise AssertionError("papan outlived its terminal")


def main(papan: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        terminal = Terminal(folder)
        try:
            for ending in ["q", "\x03", "SIGTERM"]:
                process = start(terminal, os.path.abspath(papan), folder)
                if ending == "q":
                    play_a_game(terminal, folder)
                if ending != "SIGTERM":
                    terminal.type(ending)
                else:
                    os.kill(process, signal.SIGTERM)
                terminal.wait_for("RESTORED-0")
                assert terminal.modes() == "001"
            close_under(terminal, start(terminal, os.path.abspath(papan), folder))
        finally:
            terminal.tmux("kill-server")
    print("A whole game was played in tmux; q, Ctrl-C and SIGTERM each restore the terminal, and closing it ends papan")


if __name__ == "__main__":
    main(sys.argv[1])
