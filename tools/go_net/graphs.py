"""CUDA graphs. A small network's kernels are so short that Python could not launch them one by one as fast."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

WARM_UP_CALLS = 2


class Recorded[Result]:
    """A function whose kernels are recorded once and then replayed, for arguments of the same shapes.

    Those of one pool share their memory, so a result lasts only until the next call of any of them.
    """

    def __init__(self, function: Callable[..., Result], examples: list[Tensor], pool: Any) -> None:  # noqa: ANN401
        self.arguments = [example.clone() for example in examples]
        # Compiling and cuDNN's trials cannot be recorded.
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):  # type: ignore[no-untyped-call]
            for _ in range(WARM_UP_CALLS):
                function(*self.arguments)
        self.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(self.graph, pool):
            self.result = function(*self.arguments)

    def __call__(self, *arguments: Tensor) -> Result:
        for recorded, given in zip(self.arguments, arguments, strict=True):
            recorded.copy_(given, non_blocking=True)
        self.graph.replay()
        return self.result
