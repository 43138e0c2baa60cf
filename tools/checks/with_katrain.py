#!/usr/bin/env python3
"""Runs KaTrain's own engine classes on papan, with its own config and network. It needs the package `katrain`."""

import argparse
import os
import time
from collections.abc import Callable

from gtp import Engine

os.environ |= {"KIVY_NO_ARGS": "1", "KIVY_NO_CONSOLELOG": "1", "KIVY_NO_FILELOG": "1", "KIVY_NO_CONFIG": "1"}

from katrain.core import ai, constants
from katrain.core.base_katrain import KaTrainBase
from katrain.core.engine import KataGoEngine
from katrain.core.game import Game, KaTrainSGF

PATIENCE = 600
NEEDS_ANOTHER_FILE = [constants.AI_HUMAN, constants.AI_PRO]


def wait_until(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.02)


def record(papan: str, size: int) -> str:
    with Engine(
        papan, "--size", str(size), "--nodes", "4", "--resign", "off", "--rules", "japanese", "--seed", "1"
    ) as go:
        for color in "BW" * size * size:
            if go.ask("gogui-rules_legal_moves"):
                go.ask(f"genmove {color}")
        return go.ask("printsgf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("papan")
    parser.add_argument("--size", type=int, default=9)
    parser.add_argument("--visits", type=int, default=40, help="for each move of its AI, in place of 500")
    arguments = parser.parse_args()
    katrain = KaTrainBase(force_package_config=True, debug_level=0)
    errors: list[str] = []
    katrain.log = lambda message, level=0: errors.append(message) if level == constants.OUTPUT_ERROR else None
    settings = {"katago": os.path.abspath(arguments.papan), "max_visits": arguments.visits, "allow_recovery": False}
    engine = KataGoEngine(katrain, katrain.config("engine") | settings)
    try:
        start = time.monotonic()
        game = Game(katrain, engine, KaTrainSGF.parse_sgf(record(arguments.papan, arguments.size)), analyze_fast=True)
        nodes = game.root.nodes_in_tree
        wait_until("the game is reviewed", lambda: all(node.analysis_complete for node in nodes) or bool(errors))
        assert not errors, errors
        for node in nodes:
            assert node.candidate_moves and len(node.ownership) + 1 == len(node.policy) == arguments.size**2 + 1
            assert node.is_root or node.points_lost is not None
        print(f"Reviewed {len(nodes)} positions in {time.monotonic() - start:.0f} s")

        game.redo(6)
        pondered = game.current_node
        game.analyze_extra("ponder")
        wait_until("pondering reports", lambda: pondered.root_visits > 50)
        # Other queries must be answered meanwhile.
        game.redo(1)
        for style in sorted(set(ai.STRATEGY_REGISTRY) - set(NEEDS_ANOTHER_FILE)):
            if style == constants.AI_HANDICAP:
                assert not engine.is_idle()
                engine.stop_pondering()
                wait_until("pondering stops", engine.is_idle)
                print(f"Pondered for {pondered.root_visits} visits, and stopped")
            style_settings = katrain.config(f"ai/{style}") or katrain.config(f"ai/{constants.AI_SIMPLE_OWNERSHIP}")
            move, node = ai.generate_ai_move(game, style, style_settings)
            assert node is game.current_node and not move.is_pass, style
            print(style, move.gtp())
        assert not errors, errors
    finally:
        engine.shutdown(finish=False)


if __name__ == "__main__":
    main()
