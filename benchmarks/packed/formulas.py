"""The benchmarks as PyTorch computes them, by their names. Only peer.py imports this.

Each formula is timed on the program's inputs, and gives the reference on those inputs in f64.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

Tensor = Any
EPSILON = 1e-5


def product(a: Tensor, b: Tensor) -> Tensor:
    """As in our programs, f16 gives f32, and i8 gives i32."""
    if a.dtype in (torch.float32, torch.float64):
        return a @ b
    if not a.is_cuda:
        return a.float() @ b.float()
    if a.dtype == torch.int8:
        return torch._int_mm(a, b)
    multiply = torch.mm if a.dim() == 2 else torch.bmm
    try:
        return multiply(a, b, out_dtype=torch.float32)
    except TypeError:
        # An older PyTorch sums in f32 too, but can only store f16.
        return multiply(a, b)


def product_transposed(a: Tensor, b: Tensor) -> Tensor:
    return product(a, b.T)


def attention(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    return torch.softmax(queries @ keys.mT, -1) @ values


def rms_norm(x: Tensor, gain: Tensor) -> Tensor:
    return functional.rms_norm(x, gain.shape, gain, EPSILON)


FORMULAS: dict[str, Callable[..., Tensor]] = {
    **dict.fromkeys(
        [
            "batch_matmul_f16",
            "matmul_f16",
            "matmul_f16_4096",
            "matmul_f32_4096",
            "matmul_f32_512",
            "matmul_f32_any_size",
            "matmul_f32_long_k",
            "matmul_f32_ragged",
            "matmul_i8_4096",
            "matvec_f16_kn",
            "matvec_f32_kn",
        ],
        product,
    ),
    **dict.fromkeys(
        [
            "matmul_f16_any_batch",
            "matmul_f16_skinny",
            "matmul_f16_transposed",
            "matmul_f32_transposed",
            "matvec_f16_any_batch",
            "matvec_f16_nk",
            "matvec_f32_nk",
        ],
        product_transposed,
    ),
    **dict.fromkeys(
        ["softmax", "softmax_4096", "softmax_any_size", "softmax_short_rows", "softmax_vocabulary"],
        lambda x: torch.softmax(x, -1),
    ),
    "add_4096": torch.add,
    "add_any_size": torch.add,
    "attention_decode": attention,
    "attention_encoder": attention,
    "bias_gelu": lambda x, bias: functional.gelu(x + bias),
    "conv_1x1_nchw": functional.conv2d,
    "conv_3x3_deep": lambda x, w: functional.conv2d(x, w, padding=1),
    "conv_3x3_nchw": lambda x, w, bias: functional.conv2d(x, w, bias, padding=1).relu(),
    "conv_7x7_stem": lambda x, w: functional.conv2d(x, w, stride=2, padding=3),
    "layer_norm_768": lambda x, gain, bias: functional.layer_norm(x, gain.shape, gain, bias),
    "linear_f16_residual": lambda x, w, bias, residual: functional.linear(x, w, bias) + residual,
    "linear_f32_gelu": lambda x, w, bias: functional.gelu(functional.linear(x, w, bias)),
    "pooling_max_nchw": lambda x: functional.max_pool2d(x, 3, stride=2, padding=1),
    "rms_norm_4096": rms_norm,
    "rms_norm_f16_any_batch": rms_norm,
    "softmax_channels": lambda x: torch.softmax(x, 1),
    "sum_all": torch.sum,
    "sum_columns": lambda x: x.sum(0),
    "sum_rows": lambda x: x.sum(1),
    "swiglu_f16": lambda gate, up: functional.silu(gate) * up,
    "transpose_4096": lambda x: x.T.contiguous(),
    "transpose_f16_ragged": lambda x: x.T.contiguous(),
    "transpose_heads": lambda x: x.permute(0, 2, 1, 3).contiguous(),
    "transpose_nchw_to_nhwc": lambda x: x.permute(0, 2, 3, 1).contiguous(),
}
