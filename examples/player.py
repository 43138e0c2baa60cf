#!/usr/bin/env python3
"""A starter player for any of papan's games. Change `choose`, and enter it in a match:

    papan match --game othello --games 10 --out runs/mine --engine 'python3 player.py' --engine 'papan --level 1'

It speaks GTP. A papan in the background keeps the board and knows the rules. If that is not on your PATH, name it as
the first argument.
"""

import random
import subprocess
import sys

# These are passed on, since they only set up the game or ask about it.
PASSED_ON = ["set_game", "list_games", "boardsize", "rectangular_boardsize", "clear_board", "komi", "papan-set"]
PASSED_ON += ["play", "undo", "showboard", "fixed_handicap", "set_free_handicap", "final_score", "final_status_list"]
COMMANDS = ["protocol_version", "name", "version", "known_command", "list_commands", "genmove", "quit", *PASSED_ON]


class Papan:
    def __init__(self, program: str) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def ask(self, command: str) -> str:
        """The reply to a GTP command. A refusal raises ValueError."""
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        lines = []
        while line := self.process.stdout.readline().rstrip("\n"):
            lines.append(line)
        reply = "\n".join(lines) or "? papan has ended"
        if reply.startswith("?"):
            raise ValueError(reply[2:])
        return reply[2:]

    def legal_moves(self) -> list[str]:
        return self.ask("gogui-rules_legal_moves").upper().split()


def choose(papan: Papan, color: str) -> str:
    """Your idea goes here. To look ahead, ask papan to `play` a move, look at `showboard`, and `undo` it."""
    moves = papan.legal_moves() or ["PASS"]
    for move in moves:
        papan.ask(f"play {color} {move}")
        result = papan.ask("gogui-rules_final_result")
        papan.ask("undo")
        if result.lower().startswith(color):
            return move
    return random.choice(moves)


def answer(papan: Papan, command: str, arguments: list[str]) -> str:
    if command == "genmove":
        color = {"b": "black", "w": "white"}.get("".join(arguments)[:1].lower())
        if not color:
            raise ValueError("genmove needs a colour")
        # Only the side to move has legal moves. Othello's other side can only pass; elsewhere it may take the turn.
        if papan.ask("gogui-rules_side_to_move") != color:
            if papan.ask("gogui-rules_game_id") == "Othello":
                return "pass"
            papan.ask(f"gogui-setup_player {color}")
        move = choose(papan, color)
        papan.ask(f"play {color} {move}")
        return move
    if command in PASSED_ON:
        return papan.ask(" ".join([command, *arguments]))
    replies = {
        "protocol_version": "2",
        "name": "starter",
        "version": "1",
        "list_commands": "\n".join(COMMANDS),
        "quit": "",
    }
    replies["known_command"] = str("".join(arguments) in COMMANDS).lower()
    if command not in replies:
        raise ValueError("unknown command")
    return replies[command]


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "papan"
    try:
        papan = Papan(program)
    except OSError as error:
        sys.exit(f"cannot start {program}: {error.strerror}. Give its path as the first argument.")
    for line in sys.stdin:
        words = line.split("#")[0].split()
        number = words.pop(0) if words and words[0].isdigit() else ""
        if not words:
            continue
        try:
            print(f"={number} {answer(papan, words[0], words[1:])}\n", flush=True)
        except ValueError as error:
            print(f"?{number} {error}\n", flush=True)
        if words[0] == "quit":
            break


if __name__ == "__main__":
    main()
