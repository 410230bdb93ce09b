"""What is measured: a program or an exported model, with inputs and right answers."""

import dataclasses
import pathlib
import re

import numpy as np

import spec
from compare import difference
from references import make_reference

MODEL_TOLERANCE = spec.Tolerance(rtol=1e-5, atol=1e-3)


@dataclasses.dataclass
class Data:
    """The arguments of one call and its right results, as .npy files."""

    inputs: list[pathlib.Path]
    expected: list[pathlib.Path]
    tolerance: spec.Tolerance

    def find_fault(self, outputs: list[pathlib.Path]) -> str | None:
        for got, want in zip(outputs, self.expected, strict=True):
            if fault := difference(np.load(got), np.load(want), self.tolerance):
                return fault
        return None


@dataclasses.dataclass
class Workload:
    name: str
    source: pathlib.Path
    data: Data
    function: str = "main"
    is_model: bool = False
    flops: int = 0
    bytes_moved: int = 0
    baseline: str | None = None


def save(folder: pathlib.Path, prefix: str, arrays: list[spec.Array]) -> list[pathlib.Path]:
    paths = [folder / f"{prefix}{i}.npy" for i in range(len(arrays))]
    for path, array in zip(paths, arrays):
        np.save(path, array)
    return paths


def load_program(source: pathlib.Path, work: pathlib.Path) -> Workload:
    """A program in the notation of test/execution/programs, with its first case."""
    program = spec.load(source)
    inputs = spec.make_inputs(program, program.cases[0], seed=0)
    expected = make_reference(program)(inputs)
    notes = dict(re.findall(r"^// (FLOPS|BYTES|BASELINE): *(\w+)", program.text, re.M))
    return Workload(
        source.stem,
        source,
        Data(save(work, "input", inputs), save(work, "expected", expected), program.tolerance),
        program.function,
        flops=int(notes.get("FLOPS", 0)),
        bytes_moved=int(notes.get("BYTES", 0)),
        baseline=notes.get("BASELINE"),
    )


def load_model(folder: pathlib.Path) -> Workload:
    """A folder as the scripts in examples/models leave it."""

    def numbered(prefix: str) -> list[pathlib.Path]:
        count = len(list(folder.glob(f"{prefix}[0-9]*.npy")))
        return [folder / f"{prefix}{i}.npy" for i in range(count)]

    data = Data(numbered("input"), numbered("expected"), MODEL_TOLERANCE)
    if not data.expected:
        raise spec.BrokenProgram("no expected0.npy to check results against")
    return Workload(folder.resolve().name, folder / "model.mlir", data, is_model=True)


def find(path: pathlib.Path) -> list[pathlib.Path]:
    """The programs and model folders at or under `path`."""
    if not path.is_dir() or (path / "model.mlir").exists():
        return [path]
    children = (c for c in sorted(path.iterdir()) if c.is_dir() or c.suffix == ".mlir")
    found = (found for child in children for found in find(child))
    # A model with state has no one right answer, and is for --models to time.
    return [path for path in found if not path.is_dir() or (path / "expected0.npy").exists()]


def load(path: pathlib.Path, work: pathlib.Path) -> Workload:
    return load_model(path) if path.is_dir() else load_program(path, work)
