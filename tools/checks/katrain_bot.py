#!/usr/bin/env python3
"""KaTrain's "Calibrated Rank" player as a GTP engine. It needs the package `katrain`.

That player weakens KataGo's policy, by amounts that its authors fitted to its games against people on Online-Go.com.
It plays even games under Chinese rules. Since it cannot count, a papan with the same network names its dead stones.
"""

import argparse
import os
import shlex
import sys

from gtp import Engine

os.environ |= {"KIVY_NO_ARGS": "1", "KIVY_NO_CONSOLELOG": "1", "KIVY_NO_FILELOG": "1", "KIVY_NO_CONFIG": "1"}

from katrain.core.ai import RankStrategy
from katrain.core.base_katrain import KaTrainBase
from katrain.core.constants import OUTPUT_ERROR
from katrain.core.engine import KataGoEngine
from katrain.core.game import BaseGame, Move

COMMANDS = "protocol_version name version list_commands boardsize komi clear_board play genmove final_status_list quit"
ONE_THREAD = (
    "numAnalysisThreads=1,numSearchThreads=1,numEigenThreadsPerModel=1,nnMaxBatchSize=1,nnCacheSizePowerOfTwo=10"
)


class Bot:
    def __init__(self, katago: str, net: str, kyu: int, counter: Engine) -> None:
        self.katrain = KaTrainBase(force_package_config=True, debug_level=0)
        self.katrain.log = lambda message, level=0: print(message, file=sys.stderr) if level == OUTPUT_ERROR else None
        command = shlex.join([katago, "analysis", "-model", net, "-config", os.devnull, "-override-config", ONE_THREAD])
        # KaTrain gives the command to a shell, and at the end stops only that process.
        settings = {"backend": "custom", "altcommand": f"exec {command}", "max_visits": 1, "allow_recovery": False}
        self.engine = KataGoEngine(self.katrain, self.katrain.config("engine") | settings)
        self.kyu, self.counter = kyu, counter
        self.game = self.new_game()

    def new_game(self) -> BaseGame:
        size, komi = int(self.counter.ask("gogui-rules_board_size")), float(self.counter.ask("get_komi"))
        game = BaseGame(self.katrain, game_properties={"SZ": size, "KM": komi, "RU": "chinese"})
        game.engines = dict.fromkeys("BW", self.engine)
        return game

    def choose(self) -> str:
        self.game.current_node.analyze(self.engine, time_limit=False)
        move, _ = RankStrategy(self.game, {"kyu_rank": self.kyu}).generate_move()
        return str(move.gtp())

    def answer(self, name: str, *words: str) -> tuple[bool, str]:
        if name not in COMMANDS.split():
            return False, "unknown command"
        if name in ("name", "list_commands"):
            return True, "KaTrain" if name == "name" else COMMANDS.replace(" ", "\n")
        if name == "genmove":
            vertex = self.choose()
            succeeded, reply = self.answer("play", words[0], vertex)
            return succeeded, vertex if succeeded else reply
        succeeded, reply = self.counter.send(" ".join([name, *words]))
        if succeeded and name == "play":
            vertex = "pass" if words[1].lower() == "pass" else words[1].upper()
            self.game.play(Move.from_gtp(vertex, player=words[0][0].upper()), ignore_ko=True)
        elif succeeded and name in ("boardsize", "komi", "clear_board"):
            self.game = self.new_game()
        return succeeded, reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--katago", required=True)
    parser.add_argument("--net", required=True)
    parser.add_argument("--kyu", type=int, required=True, help="0 is 1 dan, and -2 is 3 dan")
    parser.add_argument("--papan", default="papan")
    arguments = parser.parse_args()
    with Engine(arguments.papan, "--net", arguments.net, "--threads", "1", "--nodes", "16") as counter:
        bot = Bot(arguments.katago, arguments.net, arguments.kyu, counter)
        try:
            for words in filter(None, map(str.split, sys.stdin)):
                succeeded, reply = bot.answer(*words)
                print("=" if succeeded else "?", reply, end="\n\n", flush=True)
                if words == ["quit"]:
                    break
        finally:
            bot.engine.shutdown(finish=False)


if __name__ == "__main__":
    main()
