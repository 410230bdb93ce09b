"""What the model examples share: export to Linalg, compile once, run many times."""

import argparse
import pathlib
import shutil
import subprocess
import sys

import numpy as np
import torch
from torch_mlir import fx

import runtime
from runtime import Array

BUILD = pathlib.Path(__file__).resolve().parents[2] / "build"


def parse_options(
    name: str, description: str | None, *parents: argparse.ArgumentParser
) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, parents=parents)
    parser.add_argument(
        "--out",
        type=pathlib.Path,
        default=BUILD / "models" / name,
        metavar="DIR",
        help="where the exported model and its bundle go (default: %(default)s)",
    )
    parser.add_argument(
        "--bin",
        type=pathlib.Path,
        default=BUILD / "bin",
        metavar="DIR",
        help="where tospirv-compile is, beside the runtime's lib folder (default: %(default)s)",
    )
    parser.add_argument("--device", type=int, default=0, help="from tospirv-run --list-devices")
    parser.add_argument("--export-only", action="store_true", help="do not compile or run")
    options = parser.parse_args()
    if not options.export_only and not shutil.which(options.bin / "tospirv-compile"):
        parser.error(f"{options.bin} has no tospirv-compile; run scripts/build, or give --bin")
    return options


def make_image() -> torch.Tensor:
    """Smooth blobs of color: unlike white noise, they give classes that stand apart."""
    coarse = torch.randn(1, 3, 14, 14, generator=torch.Generator().manual_seed(0))
    return torch.nn.functional.interpolate(coarse, size=224, mode="bicubic")


def export(
    module: torch.nn.Module, example: torch.Tensor, out: pathlib.Path, max_length: int | None = None
) -> None:
    """Writes model.mlir, with input0.npy and PyTorch's answer to it, expected0.npy.

    With `max_length`, the second size of the input is dynamic.
    """
    # torch-mlir looks for buffers in the state dict, which has only persistent ones.
    for part in module.modules():
        for name, buffer in list(part.named_buffers(recurse=False)):
            part.register_buffer(name, buffer, persistent=True)
    shapes = ({1: torch.export.Dim.DYNAMIC(max=max_length)},) if max_length else None
    print(f"Exporting to {out / 'model.mlir'}", flush=True)
    linalg = fx.export_and_import(
        module, example, output_type="linalg-on-tensors", dynamic_shapes=shapes
    )
    out.mkdir(parents=True, exist_ok=True)
    with (out / "model.mlir").open("w") as file:
        linalg.operation.print(file=file)
    np.save(out / "input0.npy", example.numpy())
    np.save(out / "expected0.npy", reference(module, example))


def reference(module: torch.nn.Module, argument: torch.Tensor) -> Array:
    with torch.no_grad():
        return np.asarray(module(argument))


def compile_and_load(options: argparse.Namespace) -> runtime.Program:
    """Compiles the exported model for the Vulkan device, and loads it there."""
    device = runtime.Device(options.bin.parent / "lib/libConvertToSPIRVRuntime.so", options.device)
    bundle, target = options.out / "bundle", options.out / "target.json"
    target.write_text(device.describe())
    print(f"Compiling to {bundle}", flush=True)
    compiler, source = options.bin / "tospirv-compile", options.out / "model.mlir"
    if subprocess.run([compiler, source, "-o", bundle, f"--target={target}"]).returncode:
        sys.exit(1)
    return runtime.Program(device, bundle)


def require_close(what: str, got: Array, want: Array, tolerance: float = 1e-3) -> None:
    if got.shape != want.shape:
        sys.exit(f"error: {what}: the shape is {got.shape}, and PyTorch's is {want.shape}")
    error = np.abs(got - want).max()
    print(f"{what}: largest difference from PyTorch {error:.1e}")
    if not error <= tolerance:  # A NaN fails too.
        sys.exit(f"error: that is more than {tolerance:g}")
