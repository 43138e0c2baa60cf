"""Fits a small network for a few steps, and holds papan's outputs for it to PyTorch's.

Usage: check.py PAPAN
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import samples
import torch
from model import Network, restore

HERE = Path(__file__).resolve().parent
EMBEDDED = HERE.parent.parent / "weights" / "go.bin.gz"


def label(papan: str, net: Path, size: str, games: int, out: Path) -> None:
    flags = ["--net", str(net), "--precision", "f32", "--size", size, "--games", str(games), "--out", str(out)]
    subprocess.run([papan, "train", "label", *flags], check=True, stderr=subprocess.DEVNULL)


def fit(folder: Path, steps: int) -> Network:
    flags = f"--blocks 3 --width 32 --points 1000 --steps {steps} --threads 1".split()
    subprocess.run([sys.executable, HERE / "fit.py", folder / "samples", "--out", folder, *flags], check=True)
    state = torch.load(folder / "checkpoint.pt")
    network = Network(*state["shape"])
    network.load_state_dict(state["network"])
    network.round_weights()
    return network


@torch.no_grad()
def largest_error(network: Network, board: samples.Board) -> float:
    """In tolerances. papan labels each position under a random symmetry, so the best of them counts."""
    numbers, errors = board.fitted[:200], []
    for view in range(len(board.symmetries)):
        batch = board.batch(numbers, "cpu", view)
        outputs = network(batch.planes, batch.globals)
        outputs.outcome[batch.globals[:, 6] == 1, 2] = -1e9
        outcome = outputs.outcome.softmax(1)
        policy = outputs.policy.masked_fill(~batch.legal, -1e9).log_softmax(1).clamp_min(-254 / 16)
        differences = [
            (outcome - batch.outcome) / 1e-4,
            (outputs.points[:, ::2] * (1 - outcome[:, 2:]) - batch.points[:, ::2]) / 1e-3,
            # Samples keep these two in single bytes.
            (policy - batch.log_policy) * batch.legal / (1 / 32 + 1e-3),
            (outputs.ownership.tanh() - batch.ownership) / (1 / 254 + 1e-4),
        ]
        errors.append(torch.cat(differences, 1).abs().amax(1))
    return float(torch.stack(errors).amin(0).max())


def main(papan: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        label(papan, EMBEDDED, "7", 20, folder / "samples")
        fit(folder, 40)
        network = fit(folder, 80)
        for size in ["9", "13x6"]:
            label(papan, folder / "go.bin.gz", size, 3, folder / "answers" / size)
        restored = restore((folder / "go.bin.gz").read_bytes())
        for board in samples.load([folder / "answers"]):
            worst = max(largest_error(network, board), largest_error(restored, board))
            print(f"On {board.shape[1]}x{board.shape[0]}, papan differs from PyTorch by {worst:.2f} of the tolerance")
            assert worst <= 1


if __name__ == "__main__":
    main(sys.argv[1])
