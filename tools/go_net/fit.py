#!/usr/bin/env python3
"""Fits Go's network to samples from `papan train label`. The same command run again resumes."""

import argparse
import functools
import io
import math
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import samples
import torch
from files import write_whole
from graphs import Recorded
from layers import has_amx
from losses import WEIGHTS, losses, total
from model import Network, Shape
from muon import Muon, Spread
from network_file import export, restore
from samples import NOT_PLAYED, Batch, Board, Size, Stream
from torch import Tensor

WARM_UP_STEPS = 100
DECAY = 0.02
SECONDS_BETWEEN_CHECKPOINTS = 20
# Compiling for a size takes a minute, which pays only if it has this share of the steps.
COMPILED_SHARE = 0.1

Found = tuple[list[Tensor], Tensor]
"""The gradients of one part of a step, and its losses."""


def optimisers(network: Network, spread: Spread) -> list[torch.optim.Optimizer]:
    matrices: list[Tensor] = [weight for weight in network.blocks.parameters() if weight.dim() > 1]
    matrices += [network.stem.weight, network.heads.weight, network.hidden.weight]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in matrices)]
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=DECAY, fused=True)
    return [Muon(matrices, DECAY, spread), adam]


@torch.no_grad()
def measure(network: Network, boards: list[Board], device: str, most: int) -> None:
    """Prints the losses on the held-out samples of each size, and how often a record's move is the top one."""
    for board in (board for board in boards if len(board.held_out) and most):
        numbers = np.random.default_rng(0).permutation(board.held_out)[:most]
        sums: dict[str, float] = {}
        hits = known = 0
        for part in np.array_split(numbers, math.ceil(len(numbers) / 64)):
            batch = samples.batch(board.read(part).to(device), board.size)
            outputs = network(batch.planes, batch.globals)
            parts = losses(outputs, batch)
            parts |= {"total": total(parts), "lead's error": (outputs.points - batch.points)[:, 2].abs()}
            for name, loss in parts.items():
                sums[name] = sums.get(name, 0) + float(loss.sum()) / len(numbers)
            hits += int((outputs.policy.masked_fill(~batch.legal, -1e4).argmax(1) == batch.played).sum())
            known += int((batch.played != NOT_PLAYED).sum())
        played = f"; predicts {hits / known:.1%} of {known} moves" if known else ""
        print(f"{board}:", ", ".join(f"{name} {value:.4f}" for name, value in sums.items()) + played)


def mean_losses(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """Their total, and each of them."""
    with torch.autocast("cuda", torch.bfloat16, enabled=batch.planes.is_cuda, cache_enabled=False):
        outputs = network(batch.planes, batch.globals)
    parts = {name: loss.mean() for name, loss in losses(outputs, batch).items()}
    return total(parts), torch.stack(list(parts.values())).detach()


def gradients(network: Network, size: Size, rows: Tensor, views: Tensor, compiled: bool = False) -> Found:
    batch = samples.batch(rows, size, views, torch.bfloat16 if rows.is_cuda or has_amx() else torch.float32)
    loss, parts = (torch.compile(mean_losses, dynamic=False) if compiled else mean_losses)(network, batch)
    return [found.contiguous() for found in torch.autograd.grad(loss, list(network.parameters()))], parts


def on_gpu(network: Network, stream: Stream, may_compile: bool) -> Callable[[Size, Tensor, Tensor], Found]:
    """The same as `gradients`, by a CUDA graph for each size."""
    graphs: dict[Size, Recorded[Found]] = {}
    memory = torch.cuda.graph_pool_handle()

    def replayed(size: Size, rows: Tensor, views: Tensor) -> Found:
        if size not in graphs:
            torch.backends.cudnn.benchmark = is_common = bool(stream.shares[size] > COMPILED_SHARE)
            function = functools.partial(gradients, network, size, compiled=may_compile and is_common)
            graphs[size] = Recorded(function, [rows, views.cuda()], memory)
            torch.backends.cudnn.benchmark = False
        return graphs[size](rows, views)

    return replayed


def first_network(arguments: argparse.Namespace, state: dict[str, Any]) -> Network:
    torch.manual_seed(arguments.seed)
    if state:
        if state.get("version") != 2:
            raise SystemExit(
                f"{arguments.out} is an older fit's folder: give its go.bin.gz to --start, and a new --out"
            )
        network = Network(Shape(*state["shape"]))
        network.load_state_dict(state["network"])
        return network
    shape = Shape(arguments.blocks, arguments.width, arguments.inner, arguments.branches, arguments.quantised)
    network = restore(arguments.start.read_bytes(), shape) if arguments.start else Network(shape)
    network.grow(arguments.grow)
    return network


def paced(done: int, steps: int, deadline: float) -> Iterator[int]:
    """The numbers of the steps to take. Where they fall behind an even pace to the deadline, some are skipped."""
    step, start = done, time.monotonic()
    while step < steps:
        due = done + int((steps - done) * (time.monotonic() - start) / max(deadline - start, 1))
        step = min(max(step + 1, due), steps)
        yield step


def fit(arguments: argparse.Namespace, boards: list[Board], device: str, spread: Spread, deadline: float) -> Network:
    checkpoint = arguments.out / "checkpoint.pt"
    state: dict[str, Any] = torch.load(checkpoint, map_location=device) if checkpoint.exists() else {}
    network = first_network(arguments, state).to(device)
    steppers, done = optimisers(network, spread), state.get("step", 0)
    for stepper, saved in zip(steppers, state.get("optimisers", []), strict=False):
        stepper.load_state_dict(saved)
    if done >= arguments.steps:
        return network

    count = arguments.parts
    stream = Stream(boards, arguments.points // count, count * arguments.steps, arguments.seed)
    work = on_gpu(network, stream, not arguments.eager) if device == "cuda" else functools.partial(gradients, network)
    saved_at, running = time.monotonic(), torch.zeros(len(WEIGHTS), device=device)
    for taken, step in enumerate(paced(done, arguments.steps, deadline), 1):
        parts = [stream[number] for number in range(count * (step - 1), count * step)]
        found = list(spread(lambda part: work(*part), parts))
        for weight, *shares in zip(network.parameters(), *(part[0] for part in found), strict=True):
            weight.grad = sum(shares[1:], shares[0]) / count if count > 1 else shares[0]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5, foreach=True)
        share = min(1, (done + taken) / WARM_UP_STEPS, 0.01 + (1 - step / arguments.steps) / arguments.cooling)
        for stepper, rate in zip(steppers, [arguments.rate, arguments.rate / 4], strict=True):
            stepper.param_groups[0]["lr"] = share * rate
            stepper.step()
        running.lerp_(torch.stack([part[1] for part in found]).mean(0), 1 / min(taken, 200))
        if step == arguments.steps or time.monotonic() > saved_at + SECONDS_BETWEEN_CHECKPOINTS:
            if not running.isfinite().all():
                raise SystemExit("the losses are no longer finite: try a lower --rate")
            state = {"version": 2, "shape": astuple(network.shape), "step": step, "network": network.state_dict()}
            torch.save(state | {"optimisers": [stepper.state_dict() for stepper in steppers]}, content := io.BytesIO())
            write_whole(checkpoint, content.getvalue())
            saved_at = time.monotonic()
            report = ", ".join(f"{name} {loss:.4f}" for name, loss in zip(WEIGHTS, running.tolist(), strict=True))
            skipped = f" ({step - done - taken} skipped)" * (step > done + taken)
            print(f"step {step}{skipped}: {report}", file=sys.stderr, flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", type=Path, help="folders of samples; one named twice counts twice")
    parser.add_argument("--out", type=Path, required=True, help="the folder for checkpoint.pt and go.bin.gz")
    parser.add_argument("--start", type=Path, metavar="FILE", help="go on from the go.bin.gz of an earlier fit")
    parser.add_argument("--grow", type=int, default=0, metavar="BLOCKS", help="split so many of that network's in two")
    parser.add_argument("--blocks", type=int, default=6)
    parser.add_argument("--width", type=int, default=48, help="a multiple of 16 wastes no work")
    parser.add_argument("--inner", type=int, default=0, help="make the blocks nested bottlenecks of this width")
    parser.add_argument("--branches", action="store_true", help="fit a 1x1 kernel beside each 3x3, and fold it in")
    parser.add_argument("--quantised", action="store_true", help="round the 3x3 kernels to 8 bits during the fit")
    parser.add_argument("--steps", type=int, default=10_000, help="0 only measures and exports")
    parser.add_argument("--points", type=int, default=8000, help="in a batch, over all its boards")
    parser.add_argument("--parts", type=int, default=2, help="of a batch on a processor. Each has one size")
    parser.add_argument("--rate", type=float, default=0.008)
    parser.add_argument("--cooling", type=float, default=0.7, help="the last share of the steps, as the rate falls")
    parser.add_argument("--seconds", type=float, default=math.inf, help="skip steps as needed, to end within so long")
    parser.add_argument("--eager", action="store_true", help="on a GPU, do not compile the network")
    parser.add_argument("--measure", type=int, default=1000, metavar="N", help="held-out samples of each size")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    deadline = time.monotonic() + arguments.seconds
    if device == "cuda":
        arguments.parts = arguments.threads = 1
    workers = min(arguments.parts, arguments.threads)
    torch.set_num_threads(max(1, arguments.threads // workers))
    boards = samples.load(arguments.samples)
    print(", ".join(f"{len(board.fitted)} on {board}" for board in boards), file=sys.stderr)
    for board in boards if device == "cuda" else []:
        board.move_to(device)
    arguments.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(workers, initializer=torch.set_flush_denormal, initargs=(True,)) as pool:
        network = fit(arguments, boards, device, map if device == "cuda" else pool.map, deadline)
    network.fold()
    write_whole(arguments.out / "go.bin.gz", export(network))
    measure(network, boards, device, arguments.measure)


if __name__ == "__main__":
    main()
