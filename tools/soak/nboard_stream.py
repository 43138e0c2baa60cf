"""Random NBoard commands. The stream keeps its own game of Othello, since the protocol cannot show the engine's."""

import re
from collections.abc import Callable

from judge import PASS, Game, Rules
from process import Fault, require
from stream import BLANKS, OVERLONG, Stream

ERROR = "status Error: .*"
MOVE = "=== .*"
# Lines that an engine may write whenever it likes.
CHATTER = re.compile(r"status(?! Error)( .*)?|nodestats .*|search .*|book .*|analysis .*")


class NboardStream(Stream):
    flags = ("--protocol", "nboard")

    def weighted_actions(self) -> dict[Callable[[], object], float]:
        return {
            self.move: 48,
            self.go: 12,
            self.hint: 3,
            self.analyze: 0.5,
            self.set_game: 2,
            self.set_depth: 8,
            lambda: self.ask("learn", "learned"): 4,
            lambda: self.ask("nboard 2", "set myname .*"): 4,
            self.interrupt: 0.8,
            self.garble: 12,
        }

    def begin(self) -> None:
        self.game, self.pings = self.new_game(8), 0
        self.set_depth()
        # Weights are unpacked at the first search that needs them, which later on would look like a leak.
        for side in (6, 10, 8):
            self.game = self.new_game(side)
            self.ask(f"set game {self.ggf_start()};)")
            self.go()

    def end(self) -> None:
        if self.chance(0.5):
            self.process.send("quit")
        require(not (rest := self.process.finish()), "reply", "after the last command came", repr(rest))

    def exchange(self, line: str, last: str = "", pause: bool = False) -> list[str]:
        """What the engine writes for a line, up to a ping. That would stop a search, so it can wait for `last`."""
        self.pings += 1
        ping, lines = f"ping {self.pings}", list[str]()
        if last or pause:
            self.process.send(line)
            while last and not (lines and re.fullmatch(f"{last}|{ERROR}", lines[-1])):
                lines.append(self.process.read())
            if pause:
                self.pause()
            self.process.send(ping)
        else:
            self.process.send(line, ping)
        while not (reply := self.process.read()).startswith("pong"):
            lines.append(reply)
        require(reply == f"pong {self.pings}", "reply", ping, "got", reply)
        self.counts["probes"] += 1
        return lines

    def ask(self, line: str, owed: str = "", last: str = "", pause: bool = False) -> list[str]:
        lines = self.exchange(line, last, pause)
        self.counts["commands"] += 1
        reply = "\n".join(line for line in lines if not CHATTER.fullmatch(line))
        require(re.fullmatch(owed, reply), "reply", f"{line!r:.300} is owed {owed!r}, and got {reply!r}")
        if owed == ERROR:
            self.counts.update(failures=1, probes=1)
            # The moves of a position all but name it.
            hinted, legal = self.hinted(self.exchange("hint 1000", "status")), self.moves()
            require(hinted == legal, "change", f"after {line!r:.300} the moves are", hinted, "and not", legal)
        return lines

    @staticmethod
    def new_game(side: int) -> Game:
        rules = Rules("othello", side, side)
        return Game(rules, rules.start(), "b")

    def ggf_start(self) -> str:
        side, board = self.game.rules.width, self.game.board.translate(str.maketrans("bw.", "*O-"))
        clock = self.random.choice(["", "", "TI[0:01]", "TI[15:00]"])
        return f"(;GM[Othello]PB[a]PW[b]{clock}TY[{side}]BO[{side} {board} *]"

    def name(self, move: int) -> str:
        row, column = divmod(move, self.game.rules.width)
        return "PA" if move == PASS else f"{chr(ord('A') + column)}{row + 1}"

    def due(self) -> str:
        return self.game.positions[-1].due

    def moves(self) -> set[str]:
        """The stones that the player who is due can place."""
        return set(map(self.name, self.game.placements(self.due())))

    @staticmethod
    def hinted(lines: list[str]) -> set[str]:
        return set(re.findall(r"(?m)^search ([A-Z]\d+)", "\n".join(lines)))

    def move(self) -> None:
        game = self.game
        if game.is_over() and self.chance(0.5):
            self.set_game()
            return
        # A forced pass may be sent or left out.
        color = self.due() if self.chance(0.5) else game.to_move()
        move = game.random_move(color, self.random) if self.chance(0.93) else self.random.randrange(-1, len(game.board))
        color = self.due() if move == PASS else game.to_move()
        accepted = game.accepts(color, move)
        self.ask(f"move {self.name(move)}{self.random.choice(['', '/1.5', '/-2/0.01'])}", "" if accepted else ERROR)
        if accepted:
            game.play(color, move)

    def go(self, interrupted: bool = False) -> None:
        lines = self.ask("go", MOVE, last="" if interrupted else MOVE, pause=interrupted)
        if not (found := re.search(r"(?m)^=== (\w+)", "\n".join(lines))):
            raise Fault("reply", f"no move is named in {lines}")
        require(found[1] in (self.moves() or {"PA"}), "move", self.due(), found[1], "in", self.game.board)
        self.counts.update(searches=int(found[1] != "PA"), moves=1)

    def hint(self, interrupted: bool = False) -> None:
        lines = self.ask(f"hint {self.pick('1 2 5 60')}", last="" if interrupted else "status", pause=interrupted)
        require(self.hinted(lines) <= self.moves(), "move", lines, "for", self.due(), "in", self.game.board)
        self.counts["searches"] += self.game.can_move(self.due())

    def analyze(self) -> None:
        made = [int(line.split()[1]) for line in self.ask("analyze", last="status") if line.startswith("analysis")]
        require(made and made == list(range(made[0], -1, -1)), "reply", "analyze values the positions", made)

    def set_game(self) -> None:
        side = self.side(4, 8) // 2 * 2 if self.chance(0.7) else 8
        before, self.game = self.game, self.new_game(side)
        text = f"set game {self.ggf_start()}"
        for _ in range(self.random.randint(0, min(side * side, 70))):
            self.game.play(color := self.due(), move := self.game.random_move(color, self.random))
            text += f"{color.upper()}[{self.name(move)}]"
        if self.chance(0.75):
            self.ask(f"{text};)")
        else:
            # A game that goes wrong only at its end must leave no trace.
            taken = self.name(self.game.rules.start().index("w"))
            self.game = before
            self.ask(f"{text}B[{self.random.choice([taken, 'Z99', '?'])}];)", ERROR)

    def set_depth(self) -> None:
        self.ask(f"set depth {self.pick('1 1 2 2 3')}", "set myname .*")

    def interrupt(self) -> None:
        """With no limit in reach, an interrupt that is lost shows as a hang."""
        self.ask("set depth 60", "set myname .*")
        self.random.choice([self.go, self.hint])(True)
        self.counts["interrupts"] += 1
        self.set_depth()

    def garble(self) -> None:
        if (junk := self.junk()) is OVERLONG:
            self.ask(junk, ERROR)
        elif self.chance(0.7):
            self.ask(self.random.choice([junk, f"set {junk}", "set contempt 1", *BLANKS]))
        else:
            # Some control bytes count as spaces, which would make this another command.
            word = self.random.choice(["z99", "-1", "9" * 30, "é", "\udcff", "(;GM[1];)"])
            self.ask(f"{self.random.choice(['move', 'hint', 'set depth', 'set game'])} {word}", ERROR)
