#!/usr/bin/env python3
"""Exports the cases of cases.py with torch-mlir, runs them unedited, and compares with PyTorch.

Each runs for the device's own target and for the default one. The packages that this needs are in
examples/models/requirements.txt.
"""

import argparse
import pathlib
import subprocess
import sys

import numpy as np
import torch
from torch_mlir import fx

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "harness"))

from cases import CASES
from compare import difference
from spec import Tolerance

TARGETS = {"the device": [], "vulkan-minimal": ["--target=vulkan-minimal"]}
TOLERANCE = Tolerance(rtol=5e-4)


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        # In a tuple, a module is no submodule, so its own weights are not exported.
        self.hidden = (function,)

    def forward(self, *arguments):
        return self.hidden[0](*arguments)


class StableSorts(torch.overrides.TorchFunctionMode):
    """torch-mlir exports only sorts that need not be stable. Ours are, so PyTorch's must be too."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        stable = {"stable": True} if function in (torch.Tensor.sort, torch.Tensor.argsort) else {}
        return function(*args, **(kwargs or {}) | stable)


def export(name, folder):
    """Writes model.mlir, its inputs and PyTorch's results."""
    torch.manual_seed(0)
    function, arguments = CASES[name]()
    with torch.no_grad(), StableSorts():
        results = function(*arguments)
    options = {"decomposition_table": {}} if name == "attention" else {}
    linalg = fx.export_and_import(
        Function(function), *arguments, output_type="linalg-on-tensors", **options
    )
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.npy"):
        old.unlink()
    results = results if isinstance(results, tuple) else [results]
    for prefix, tensors in ("input", arguments), ("expected", results):
        for number, tensor in enumerate(tensors):
            np.save(folder / f"{prefix}{number:04}.npy", tensor.contiguous().numpy())
    (folder / "model.mlir").write_text(str(linalg))


def find_fault(folder, flags):
    if "tm_tensor." not in (folder / "model.mlir").read_text():
        return "the export has no tm_tensor op, which this is to test"
    expected = sorted(folder.glob("expected*.npy"))
    outputs = [path.with_name(path.name.replace("expected", "output")) for path in expected]
    command = ["tospirv-run", folder / "model.mlir", *flags]
    command += [f"--input={path}" for path in sorted(folder.glob("input*.npy"))]
    if subprocess.run([*command, *(f"--output={path}" for path in outputs)]).returncode:
        return "tospirv-run failed"
    for number, (got, want) in enumerate(zip(outputs, expected)):
        if fault := difference(np.load(got), np.load(want), TOLERANCE):
            return f"result {number}: {fault}"
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=pathlib.Path, help="the folder for the exports")
    parser.add_argument("--case", action="append", choices=CASES, help="default: all")
    parser.add_argument("--reuse", action="store_true", help="keep exports that are there already")
    parser.add_argument("--export-only", action="store_true", help="do not compile or run")
    options = parser.parse_args()
    faults = 0
    for name in options.case or CASES:
        folder = options.out / name
        if not options.reuse or not (folder / "model.mlir").exists():
            export(name, folder)
        for target, flags in {} if options.export_only else TARGETS.items():
            fault = find_fault(folder, flags)
            print(f"{name} for {target}: {fault or 'right'}", flush=True)
            faults += fault is not None
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
