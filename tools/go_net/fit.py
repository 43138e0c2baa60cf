#!/usr/bin/env python3
"""Fits Go's network to samples from `papan train label`. The same command run again resumes."""

import argparse
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import samples
import torch
from model import Network, Outputs, export, restore
from samples import NOT_PLAYED, Batch, Board
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, huber_loss

WEIGHTS = {"policy": 1.0, "soft policy": 2.0, "outcome": 1.5, "points": 0.3, "ownership": 4.0}
# A second target with the policy flattened so, which teaches the order of the unlikely moves.
SOFTNESS = 2.5
WARM_UP_STEPS = 60
# The rate falls in a straight line over this last share of the steps.
COOLING = 0.6
DECAY = 0.02
SECONDS_BETWEEN_CHECKPOINTS = 60


def divergence(logits: Tensor, target_logits: Tensor, legal: Tensor) -> Tensor:
    ours, theirs = (x.masked_fill(~legal, -80).log_softmax(1) for x in [logits, target_logits])
    return (theirs.exp() * (theirs - ours)).sum(1).mean()


def losses(outputs: Outputs, batch: Batch) -> dict[str, Tensor]:
    """Each is zero if the network agrees with its teacher."""
    # Only rules without superko can give no result.
    may_cycle = batch.globals[:, 6] == 0
    possible = torch.stack([torch.ones_like(may_cycle)] * 2 + [may_cycle], 1)
    owned = (1 + batch.ownership.clamp(-0.998, 0.998)) / 2
    # Dead stones are few, and are what a count depends on.
    stones = (batch.planes[:, 1] - batch.planes[:, 2]).flatten(1)
    stress = 1 + stones.abs() + (-stones * batch.ownership).relu()
    unit = math.sqrt(batch.ownership.shape[1]) / 3
    return {
        "policy": divergence(outputs.policy, batch.log_policy, batch.legal),
        "soft policy": divergence(outputs.policy / SOFTNESS, batch.log_policy / SOFTNESS, batch.legal),
        "outcome": divergence(outputs.outcome, batch.outcome.clamp_min(1e-9).log(), possible),
        "points": huber_loss(outputs.points / unit, batch.points / unit),
        "ownership": binary_cross_entropy_with_logits(2 * outputs.ownership, owned, stress)
        - binary_cross_entropy_with_logits(owned.logit(), owned, stress),
    }


class Muon(torch.optim.Optimizer):
    """Steps along the nearest orthogonal matrix to the gradient's momentum (Jordan and others, 2024).

    PyTorch's own takes no convolutions, and works in bf16, which is slow on a processor that lacks it.
    """

    def __init__(self, parameters: list[Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                x = weight.grad.lerp(momentum.lerp_(weight.grad, 0.07), 0.93).flatten(1)
                x = x / (x.norm() + 1e-12)
                for _ in range(5):
                    square = x @ x.T
                    x = 3.4445 * x + (-4.775 * square + 2.0315 * square @ square) @ x
                weight.mul_(1 - group["lr"] * DECAY).sub_(x.view(weight.shape), alpha=group["lr"])


def optimisers(network: Network) -> list[torch.optim.Optimizer]:
    matrices: list[Tensor] = [weight for weight in network.blocks.parameters() if weight.dim() > 1]
    matrices += [network.stem.weight, network.heads.weight, network.hidden.weight]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    return [Muon(matrices), torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=DECAY, foreach=True)]


def batches(boards: list[Board], points: int, seed: int, device: str) -> Iterator[Batch]:
    """Each is of one size, and every sample is equally likely to be drawn."""
    chance = np.random.default_rng(seed)
    shares = np.array([len(board.fitted) * board.area for board in boards], float)
    while True:
        board = boards[chance.choice(len(boards), p=shares / shares.sum())]
        count = max(1, points // board.area)
        yield board.batch(
            chance.choice(board.fitted, count), device, chance.integers(len(board.symmetries), size=count)
        )


@torch.no_grad()
def measure(network: Network, boards: list[Board], device: str, most: int) -> None:
    """Prints the losses on the held-out samples of each size, and how often a record's move is the top one."""
    for board in (board for board in boards if len(board.held_out)):
        numbers = np.random.default_rng(0).permutation(board.held_out)[:most]
        sums: dict[str, float] = {}
        hits = known = 0
        for part in np.array_split(numbers, math.ceil(len(numbers) / 64)):
            batch = board.batch(part, device)
            outputs = network(batch.planes, batch.globals)
            for name, loss in losses(outputs, batch).items():
                sums[name] = sums.get(name, 0) + float(loss) * len(part) / len(numbers)
            hits += int((outputs.policy.masked_fill(~batch.legal, -80).argmax(1) == batch.played).sum())
            known += int((batch.played != NOT_PLAYED).sum())
        played = f"; predicts {hits / known:.1%} of {known} moves" if known else ""
        print(f"{board.shape[1]}x{board.shape[0]}:", ", ".join(f"{k} {v:.4f}" for k, v in sums.items()) + played)


def has_bf16(device: str) -> bool:
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported())
    info = Path("/proc/cpuinfo")
    return info.exists() and "bf16" in info.read_text()


def write_whole(path: Path, content: Any) -> None:  # noqa: ANN401
    partial = path.with_suffix(".partial")
    partial.write_bytes(content) if isinstance(content, bytes) else torch.save(content, partial)
    partial.replace(path)


def fit(arguments: argparse.Namespace, boards: list[Board], device: str) -> Network:
    checkpoint = arguments.out / "checkpoint.pt"
    state: dict[str, Any] = torch.load(checkpoint, map_location=device) if checkpoint.exists() else {}
    torch.manual_seed(arguments.seed)
    if arguments.start:
        network = restore(arguments.start.read_bytes())
    else:
        network = Network(*state.get("shape", (arguments.blocks, arguments.width)))
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    steppers, done = optimisers(network), state.get("step", 0)
    if state:
        network.load_state_dict(state["network"])
        for stepper, saved in zip(steppers, state["optimisers"], strict=True):
            stepper.load_state_dict(saved)

    saved_at, running, bf16 = time.monotonic(), dict.fromkeys(WEIGHTS, 0.0), has_bf16(device)
    feed = batches(boards, arguments.points, arguments.seed + (done << 32), device)
    for step, batch in zip(range(done + 1, arguments.steps + 1), feed, strict=False):
        share = min(1, step / WARM_UP_STEPS, 0.01 + (1 - step / arguments.steps) / COOLING)
        with torch.autocast(device, torch.bfloat16, enabled=bf16):
            outputs = network(batch.planes, batch.globals)
        parts = losses(outputs, batch)
        network.zero_grad()
        torch.stack([WEIGHTS[name] * loss for name, loss in parts.items()]).sum().backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5, error_if_nonfinite=True)
        for stepper, rate in zip(steppers, [arguments.rate, arguments.rate / 4], strict=True):
            stepper.param_groups[0]["lr"] = share * rate
            stepper.step()
        for name, loss in parts.items():
            running[name] += (loss.item() - running[name]) / min(step - done, 200)
        if step == arguments.steps or time.monotonic() > saved_at + SECONDS_BETWEEN_CHECKPOINTS:
            state |= {"step": step, "network": network.state_dict(), "optimisers": [s.state_dict() for s in steppers]}
            write_whole(checkpoint, state | {"shape": (len(network.blocks), network.stem.out_channels)})
            saved_at = time.monotonic()
            print(f"step {step}:", ", ".join(f"{k} {v:.4f}" for k, v in running.items()), file=sys.stderr, flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", type=Path, help="folders of samples")
    parser.add_argument("--out", type=Path, required=True, help="the folder for checkpoint.pt and go.bin.gz")
    parser.add_argument("--start", type=Path, metavar="FILE", help="go on from the go.bin.gz of an earlier fit")
    parser.add_argument("--blocks", type=int, default=6)
    parser.add_argument("--width", type=int, default=48, help="a multiple of 16 wastes no work")
    parser.add_argument("--steps", type=int, default=10_000, help="0 only measures and exports")
    parser.add_argument("--points", type=int, default=8000, help="in a batch, over all its boards")
    parser.add_argument("--rate", type=float, default=0.008)
    parser.add_argument("--measure", type=int, default=1000, metavar="N", help="held-out samples of each size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    boards = samples.load(arguments.samples)
    print(", ".join(f"{len(board.fitted)} on {board.shape[1]}x{board.shape[0]}" for board in boards), file=sys.stderr)
    arguments.out.mkdir(parents=True, exist_ok=True)
    network = fit(arguments, boards, device)
    network.round_weights()
    write_whole(arguments.out / "go.bin.gz", export(network))
    measure(network, boards, device, arguments.measure)


if __name__ == "__main__":
    main()
