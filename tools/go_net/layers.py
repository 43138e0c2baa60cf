"""A ReLU with the convolution after it, on tensors by board, row, column and channel.

PyTorch's own layers serve on a GPU. On a processor ours are much faster, if Rust is there to build them: `bf16.rs`
where there is AMX, and `winograd.rs` in f32.
"""

import ctypes
import functools
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import conv2d, linear

BUILDING = threading.Lock()
PROCESSOR = "native"


def plainly(x: Tensor, weight: Tensor, bias: Tensor, skip: Tensor | None = None) -> Tensor:
    """The weights are by output, input, row and column."""
    if weight.shape[2] == 1:
        y = linear(x.relu(), weight.flatten(1), bias)
    else:
        y = conv2d(x.relu().permute(0, 3, 1, 2), weight, bias, padding=1).permute(0, 2, 3, 1)
    return y if skip is None else skip + y


@functools.cache
def built(name: str, processor: str) -> ctypes.CDLL | None:
    if not shutil.which("rustc"):
        return None
    # Windows cannot delete a library that is loaded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder) / f"{name}.library"
        flags = ["--edition=2024", "--crate-type=cdylib", "-Copt-level=3", "-Ccodegen-units=1"]
        flags += [f"-Ctarget-cpu={processor}"]
        subprocess.run(["rustc", *flags, Path(__file__).with_name(f"{name}.rs"), "-o", file], check=True)
        return ctypes.CDLL(str(file))


def library(name: str) -> ctypes.CDLL | None:
    with BUILDING:
        return built(name, PROCESSOR)


@functools.cache
def has_amx() -> bool:
    found = library("bf16") if torch.cpu.get_capabilities().get("amx_bf16") else None
    return found is not None and ctypes.CFUNCTYPE(ctypes.c_bool)(("is_usable", found))()


def shape_of(x: Tensor, weight: Tensor) -> list[int]:
    """The fields of `Shape` in arrays.rs."""
    return [*x.shape, len(weight), weight.shape[2]]


def call(name: str, function: str, shape: list[int], tensors: list[Tensor | None]) -> None:
    words = []
    for tensor in tensors:
        assert tensor is None or (tensor.is_contiguous() and tensor.data_ptr() % 64 == 0)
        words += [0, 0] if tensor is None else [tensor.data_ptr(), tensor.nbytes]
    getattr(library(name), function)(*((ctypes.c_size_t * len(numbers))(*numbers) for numbers in [shape, words]))


class Winograd(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor, skip: Tensor | None) -> Tensor:  # noqa: ANN401
        y = x.new_empty(*x.shape[:3], len(weight))
        context.shape = shape_of(x, weight)
        call("winograd", "forward", context.shape, [x, weight.permute(2, 3, 1, 0).contiguous(), bias, skip, y])
        context.save_for_backward(x, weight)
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[Tensor | None, ...]:  # noqa: ANN401
        x, weight = context.saved_tensors
        outputs, inputs, side, _ = weight.shape
        dx = torch.empty_like(x) if context.needs_input_grad[0] else None
        dweight, dbias = x.new_empty(side, side, inputs, outputs), x.new_empty(outputs)
        turned = weight.permute(2, 3, 0, 1).contiguous()
        call("winograd", "backward", context.shape, [x, turned, dy.contiguous(), dx, dweight, dbias])
        return dx, dweight.permute(3, 2, 0, 1), dbias, dy if context.needs_input_grad[3] else None


class Bf16(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor, skip: Tensor | None) -> Tensor:  # noqa: ANN401
        y = x.new_empty(*x.shape[:3], len(weight))
        context.shape = shape_of(x, weight)
        call("bf16", "forward", context.shape, [x, weight, bias, skip, y])
        context.save_for_backward(x, weight)
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[Tensor | None, ...]:  # noqa: ANN401
        x, weight = context.saved_tensors
        dx = torch.empty_like(x) if context.needs_input_grad[0] else None
        dweight, dbias = torch.empty_like(weight), weight.new_empty(len(weight))
        call("bf16", "backward", context.shape, [x, weight, dy.contiguous(), dx, dweight, dbias])
        return dx, dweight, dbias, dy if context.needs_input_grad[3] else None


def convolve(x: Tensor, weight: Tensor, bias: Tensor, skip: Tensor | None = None) -> Tensor:
    """The same as `plainly`."""
    outputs, inputs = weight.shape[:2]
    if x.is_cpu and inputs % 16 == outputs % 16 == 0:
        fast = Bf16 if x.dtype == torch.bfloat16 else Winograd if library("winograd") else None
        if fast:
            result: Tensor = fast.apply(x.contiguous(), weight, bias, skip if skip is None else skip.contiguous())  # type: ignore[no-untyped-call]
            return result
    return plainly(x, weight, bias, skip)
