"""Holds PyTorch's networks to papan's, and the fast layers to the plain ones.

Usage: check.py PAPAN [KATAGO_NETWORK...]
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import layers
import numpy as np
import samples
import teacher
import torch
from model import Network, Shape
from network_file import restore
from relabel import labels
from torch import Tensor

HERE = Path(__file__).resolve().parent
EMBEDDED = HERE.parent.parent / "weights" / "go.bin.gz"
# The policy and the ownership are kept in single bytes, which may round either way.
TOLERANCES = {"values": np.array([1e-4] * 3 + [3e-3] * 3), "policy": 1, "ownership": 1}


def winograd_equals_pytorch() -> None:
    assert layers.library("winograd")
    torch.manual_seed(0)
    shapes = [(4, 19, 19, 32, 64), (13, 9, 7, 48, 16), (1, 2, 3, 16, 32), (2, 11, 5, 80, 112)]
    for (*board, inputs, outputs), side in itertools.product(shapes, [3, 1]):
        sizes = [(*board, inputs), (outputs, inputs, side, side), (outputs,), (*board, outputs)]
        given, dy = [torch.randn(size, requires_grad=True) for size in sizes], torch.randn(sizes[-1])
        for tensors in [given, given[:3]]:
            results = layers.plainly(*tensors), layers.convolve(*tensors)
            for plain, fast in zip(*([y.detach(), *torch.autograd.grad(y, tensors, dy)] for y in results), strict=True):
                assert (plain - fast).abs().max() <= 5e-5 * plain.abs().max()
    print(f"Winograd's convolution and its gradients equal PyTorch's, compiled for {layers.PROCESSOR}")


def bf16_equals_pytorch() -> None:
    """The inputs are bf16 already, so only the rounding of a result is left."""
    if not layers.has_amx():
        print("Skipped: this processor has no AMX")
        return
    for boards, height, width, inputs, outputs, side in [
        (4, 19, 19, 32, 64, 3),
        (3, 9, 7, 48, 80, 3),
        (1, 2, 3, 16, 16, 3),
        (5, 25, 13, 96, 48, 1),
    ]:
        board = boards, height, width
        sizes = [(*board, inputs), (outputs, inputs, side, side), (outputs,), (*board, outputs), (*board, outputs)]
        *given, dy = [torch.randn(size).bfloat16().float().requires_grad_() for size in sizes]
        for tensors in [given, given[:3]]:
            x, weight, bias, *skip = tensors
            fast = layers.convolve(x.bfloat16(), weight, bias, *(part.bfloat16() for part in skip)).float()
            results = layers.plainly(*tensors), fast
            for plain, fast in zip(*([y.detach(), *torch.autograd.grad(y, tensors, dy)] for y in results), strict=True):
                assert ((plain - fast).abs() <= plain.abs() / 256 + 1e-5 * plain.abs().max()).all()
    print("The convolution in bf16 and its gradients equal PyTorch's")


def a_stream_gives_each_sample_once_in_an_epoch(folder: Path) -> None:
    (board,) = samples.load([folder])
    from_disk = board.read(board.fitted)
    board.move_to("cpu")
    assert board.read(board.fitted).equal(from_disk)
    stream = samples.Stream([board], board.area, 2 * len(board.fitted), seed=1)
    drawn = [stream[number][1].numpy().tobytes() for number in range(2 * len(board.fitted))]
    stored = np.concatenate([samples.File.read(path).samples for path in samples.paths(folder)])
    wanted = sorted(sample.tobytes() for sample in stored[stored["held_out"] == 0])
    assert sorted(drawn[: len(wanted)]) == sorted(drawn[len(wanted) :]) == wanted


@torch.no_grad()
def the_halves_of_a_block_add_up_to_it() -> None:
    """That is so as long as a block changes its input little."""
    torch.manual_seed(0)
    network, trunk = Network(Shape(4, 32)), torch.randn(2, 7, 7, 32)
    for name, weight in network.blocks.named_parameters():
        if "second" in name:
            weight.normal_(0, 1e-4)
    before = network.blocks(trunk) - trunk
    network.grow(2)
    assert network.shape.pooling == (False, True, False, False, False, False)
    assert (network.blocks(trunk) - trunk - before).norm() < 0.01 * before.norm()


def label(papan: str, net: Path, size: str, games: int, out: Path) -> Path:
    flags = f"--precision f32 --size {size} --games {games} --style varied".split()
    subprocess.run([papan, "train", "label", "--net", net, *flags, "--out", out], check=True, stderr=subprocess.DEVNULL)
    return out


def fit(games: Path, folder: Path, flags: str) -> Network:
    flags += " --points 1000 --threads 1 --measure 0"
    subprocess.run([sys.executable, HERE / "fit.py", games, "--out", folder, *flags.split()], check=True)
    state = torch.load(folder / "checkpoint.pt")
    network = Network(Shape(*state["shape"]))
    network.load_state_dict(state["network"])
    network.fold()
    return network


@torch.no_grad()
def largest_error(network: teacher.Teacher, rows: Tensor, size: samples.Size) -> float:
    """In tolerances. papan labels each position under a random symmetry, so the best of them counts."""
    errors = []
    for view in range(len(samples.symmetries(size))):
        batch = samples.batch(rows, size, torch.full([len(rows)], view))
        ours = labels(network(batch.planes, batch.globals), batch)
        values = torch.cat([batch.outcome, batch.points], 1)
        theirs = {"values": values, "policy": -16 * batch.log_policy, "ownership": (127 * batch.ownership).round()}
        parts = [abs(ours[name].float() - theirs[name]).numpy() / allowed for name, allowed in TOLERANCES.items()]
        errors.append(np.concatenate(parts, 1).max(1))
    return float(np.min(errors, 0).max())


def agrees(papan: str, file: Path, networks: list[teacher.Teacher], sizes: list[str]) -> None:
    name, read = teacher.read(file, "cpu")
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            (board,) = samples.load([label(papan, file, size, 3, Path(folder))])
            rows = board.read(np.random.default_rng(0).permutation(board.ends[-1])[:24])
        worst = max(largest_error(network, rows, board.size) for network in [read, *networks])
        print(f"With {name} on {board}, papan differs from PyTorch by {worst:.2f} of the tolerance")
        assert worst <= 1


def main(papan: str, others: list[str]) -> None:
    torch.set_num_threads(1)
    winograd_equals_pytorch()
    if torch.cpu.get_capabilities().get("avx512_f"):
        with mock.patch.object(layers, "PROCESSOR", "x86-64-v3"):
            winograd_equals_pytorch()
    bf16_equals_pytorch()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        games = label(papan, EMBEDDED, "7", 20, home / "samples")
        a_stream_gives_each_sample_once_in_an_epoch(games)
        the_halves_of_a_block_add_up_to_it()
        fit(games, home / "plain", "--blocks 3 --width 32 --steps 40")
        for folder, flags in [
            (home / "plain", "--steps 80"),
            (home / "grown", f"--start {home / 'plain' / 'go.bin.gz'} --grow 2 --steps 40"),
            (home / "nested", "--blocks 2 --width 48 --inner 32 --branches --quantised --steps 80"),
        ]:
            network, file = fit(games, folder, flags), folder / "go.bin.gz"
            agrees(papan, file, [network, restore(file.read_bytes())], ["9", "13x6"])
    for other in others:
        agrees(papan, Path(other), [], ["7x6"])


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
