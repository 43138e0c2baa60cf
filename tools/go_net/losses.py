"""How far a network's outputs are from a batch's labels."""

import math

import torch
from model import Outputs
from samples import Batch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

WEIGHTS = {"policy": 1.0, "soft policy": 2.0, "outcome": 1.5, "points": 0.5, "ownership": 20.0}
# A second target with the policy flattened so, which teaches the order of the unlikely moves.
SOFTNESS = 2.5


def possible_outcomes(batch: Batch) -> Tensor:
    """Only rules without superko, or with territory scoring, can give no result."""
    may_cycle = (batch.globals[:, 6] == 0) | (batch.globals[:, 9] == 1)
    return torch.stack([torch.ones_like(may_cycle)] * 2 + [may_cycle], 1)


def log_chances(logits: Tensor, possible: Tensor) -> Tensor:
    return logits.masked_fill(~possible, -1e4).log_softmax(1)


def divergence(logits: Tensor, target_logits: Tensor, possible: Tensor) -> Tensor:
    ours, theirs = log_chances(logits, possible), log_chances(target_logits, possible)
    return (theirs.exp() * (theirs - ours)).sum(1)


def losses(outputs: Outputs, batch: Batch) -> dict[str, Tensor]:
    """One of each for every position. They are zero if the network agrees with its teacher."""
    owned = (1 + batch.ownership.clamp(-0.998, 0.998)) / 2
    # Dead stones are few, and are what a count depends on.
    stones = (batch.planes[..., 1] - batch.planes[..., 2]).flatten(1)
    stress = 1 + stones.abs() + (-stones * batch.ownership).relu()
    unit = math.sqrt(batch.ownership.shape[1]) / 3
    surprise, least = (
        binary_cross_entropy_with_logits(logits, owned, stress, reduction="none")
        for logits in [2 * outputs.ownership, owned.logit()]
    )
    return {
        "policy": divergence(outputs.policy, batch.log_policy, batch.legal),
        "soft policy": divergence(outputs.policy / SOFTNESS, batch.log_policy / SOFTNESS, batch.legal),
        "outcome": divergence(outputs.outcome, batch.outcome.clamp_min(1e-9).log(), possible_outcomes(batch)),
        "points": smooth_l1_loss(outputs.points / unit, batch.points / unit, reduction="none", beta=0.4).mean(1),
        "ownership": (surprise - least).mean(1),
    }


def total(parts: dict[str, Tensor]) -> Tensor:
    return torch.stack([WEIGHTS[name] * loss for name, loss in parts.items()]).sum(0)
