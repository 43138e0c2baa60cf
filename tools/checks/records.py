"""Check papan's reading and writing of records against sgfmill, GNU Go and outside data.

Usage: records.py PAPAN [DATA]
"""

import random
import re
import sys
import tarfile
import tempfile
import time
from pathlib import Path

from gtp import Engine
from sgfmill import sgf, sgf_moves  # type: ignore[import-untyped]

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
Stones = set[tuple[str, str]]


def papan_stones(papan: Engine) -> Stones:
    rows = enumerate(reversed(papan.ask("gogui-rules_board").splitlines()), 1)
    cells = ((cell, f"{COLUMNS[column]}{row}") for row, text in rows for column, cell in enumerate(text))
    return {("b" if cell == "X" else "w", point) for cell, point in cells if cell != "."}


def gnugo_stones(gnugo: Engine, path: Path) -> Stones | None:
    if not gnugo.send(f"loadsgf {path}")[0]:
        return None
    return {(color, point) for color in "bw" for point in gnugo.ask(f"list_stones {color}").split()}


def sgfmill_stones(path: Path) -> Stones | None:
    try:
        board, moves = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(path.read_bytes()))
        for color, point in moves:
            if point:
                board.play(*point, color)
    except ValueError:
        return None
    return {(color, f"{COLUMNS[column]}{row + 1}") for color, (row, column) in board.list_occupied_points()}


def others_read_our_files(papan: Engine, gnugo: Engine, folder: Path) -> None:
    source, path = folder / "named.sgf", folder / "ours.sgf"
    papan.ask("papan-set method random")
    for seed, rules in enumerate(["Chinese", "Japanese", "Korean", "AGA", "NZ", "Tromp-Taylor"] * 5):
        size, handicap = [9, 13, 19][seed % 3], [0, 2, 0, 5, 0][seed % 5]
        source.write_text(f"(;SZ[{size}]RU[{rules}]KM[5.5]HA[{handicap}]PB[本\\]\\\\ (;]C[a\n\nb])", encoding="utf-8")
        papan.ask(f"loadsgf {source}")
        papan.ask(f"papan-set seed {seed}")
        for _ in range(size * size * 2 // 3):
            papan.ask(f"genmove {papan.ask('gogui-rules_side_to_move')}")
        papan.ask("play b pass")
        papan.ask(f"printsgf {path}")
        assert papan_stones(papan) == sgfmill_stones(path) == gnugo_stones(gnugo, path), path.read_text()
        game = sgf.Sgf_game.from_bytes(path.read_bytes())
        assert (game.get_komi(), game.get_handicap() or 0, game.get_player_name("b")) == (5.5, handicap, "本]\\ (;")
        assert (game.get_root().get("C"), gnugo.ask("get_komi")) == ("a\n\nb", "5.5")
    print("sgfmill and GNU Go read 30 of our files to the same stones")


def professional_games(program: str, gnugo: Engine, archive: Path, folder: Path) -> None:
    with tarfile.open(archive) as games:
        for number, member in enumerate(member for member in games if member.name.endswith(".sgf")):
            content = games.extractfile(member)
            assert content
            (folder / f"{number}-{re.sub('[^A-Za-z0-9_.-]', '_', Path(member.name).name)}").write_bytes(content.read())
    paths = sorted(folder.glob("*-*.sgf"))
    with (folder / "log").open("wb") as log, Engine(program, stderr=log) as papan:
        start = time.perf_counter()
        loaded = [path for path in paths if papan.send(f"loadsgf {path}")[0]]
        rate = len(paths) / (time.perf_counter() - start)
        for line in (folder / "log").read_text().splitlines():
            if "cannot load file" in line:
                print("  refused:", line.split(f"{folder}/")[1])
        print(f"{len(loaded)} of {len(paths)} games load, {rate:.0f} a second")
        assert len(paths) == 70_186 and len(loaded) >= 0.999 * len(paths)
        for path in random.Random(1).sample(loaded, 2000):
            papan.ask(f"loadsgf {path}")
            ours = papan_stones(papan)
            assert ours == sgfmill_stones(path) or ours == gnugo_stones(gnugo, path), path
    print("2000 of them end with the stones that sgfmill or GNU Go finds")


def othello_records(papan: Engine, data: Path, folder: Path) -> None:
    """Each game must end in its own recorded result. Quarry's leave out the empty squares, and GGF's add any komi."""
    games = [path.read_text() for path in sorted(data.glob("othello/records/*.sgf"))]
    games += [line for path in sorted(data.glob("othello/records/*.ggf")) for line in path.read_text().splitlines()]
    for game in filter(str.strip, games):
        (folder / "game").write_text(game)
        papan.ask(f"loadsgf {folder / 'game'}")
        tags = dict(re.findall(r"(RE|KM)\[([^]]*)]", game))
        margin = float(tags["RE"].replace("B+", "").replace("W+", "-")) + float(tags.get("KM", 0))
        colors = [color for color, _ in papan_stones(papan)]
        assert papan.ask("gogui-rules_legal_moves") == "" and colors.count("b") - colors.count("w") == round(margin), (
            game
        )
    for path in data.glob("othello/records/*"):
        papan.ask(f"loadsgf {path}")
    print(f"{len(list(filter(str.strip, games)))} Othello games end in their recorded results")


def gomoku_records(papan: Engine, data: Path) -> None:
    expected = {
        "c-gomoku-cli-rapfi-pentazen.sgf": ("Gomoku", "15", 34, ("w", "E8"), "white"),
        "gomocup-pisq7-renjusolver.psq": ("Gomoku", "20", 16, ("w", "P9"), "white"),
        "yixin-qiguan-2018-game4.sgf": ("Renju", "15", 21, ("b", "M5"), "unknown"),
    }
    for path in data.glob("gomoku/records/*"):
        game, size, count, last, result = expected.pop(path.name)
        papan.ask("set_game Go")
        papan.ask(f"loadsgf {path}")
        found = [papan.ask(f"gogui-rules_{name}") for name in ["game_id", "board_size", "final_result"]]
        stones = papan_stones(papan)
        assert (found, len(stones), last in stones) == ([game, size, result], count, True), (path, found, stones)
    assert not expected
    print("The Gomoku and Renju records load to their last positions")


def main(program: str, data: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as name, Engine(program) as papan, Engine("gnugo", "--mode", "gtp") as gnugo:
        if data is None:
            others_read_our_files(papan, gnugo, Path(name))
        else:
            othello_records(papan, Path(data), Path(name))
            gomoku_records(papan, Path(data))
            professional_games(program, gnugo, Path(data) / "go/cwi-pro-games.tar.xz", Path(name))


if __name__ == "__main__":
    main(*sys.argv[1:])
