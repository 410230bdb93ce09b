"""What the model examples share: export to Linalg, compile once, run many times."""

import argparse
import pathlib
import shutil
import subprocess
import sys
import tempfile
from typing import Any

import numpy as np
import numpy.typing as npt
import torch
from torch_mlir import fx

Array = npt.NDArray[Any]

BUILD = pathlib.Path(__file__).resolve().parents[2] / "build"


def parse_options(name: str, description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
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
        help="where tospirv-compile and tospirv-run are (default: %(default)s)",
    )
    parser.add_argument("--device", type=int, help="a number from tospirv-run --list-devices")
    parser.add_argument("--export-only", action="store_true", help="do not compile or run")
    options = parser.parse_args()
    if not options.export_only and not shutil.which(options.bin / "tospirv-run"):
        parser.error(f"{options.bin} has no tospirv-run; run scripts/build, or give --bin")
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


def call(*command: str | pathlib.Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}error: {command[0]} ended with status {done.returncode}")
    return done.stdout


class VulkanModel:
    """The exported model, compiled for the Vulkan device."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.runner = [options.bin / "tospirv-run"]
        if options.device is not None:
            self.runner.append(f"--device={options.device}")
        self.bundle = options.out / "bundle"
        target = options.out / "target.json"
        target.write_text(call(*self.runner, "--dump-target"))
        print(f"Compiling to {self.bundle}", flush=True)
        source = options.out / "model.mlir"
        call(options.bin / "tospirv-compile", source, "-o", self.bundle, f"--target={target}")

    def __call__(self, argument: torch.Tensor) -> Array:
        with tempfile.TemporaryDirectory() as folder:
            source, result = f"{folder}/input.npy", f"{folder}/output.npy"
            np.save(source, argument.numpy())
            call(*self.runner, self.bundle, f"--input={source}", f"--output={result}")
            return np.asarray(np.load(result))


def require_close(what: str, got: Array, want: Array, tolerance: float = 1e-3) -> None:
    if got.shape != want.shape:
        sys.exit(f"error: {what}: the shape is {got.shape}, and PyTorch's is {want.shape}")
    error = np.abs(got - want).max()
    print(f"{what}: largest difference from PyTorch {error:.1e}")
    if not error <= tolerance:  # A NaN fails too.
        sys.exit(f"error: that is more than {tolerance:g}")
