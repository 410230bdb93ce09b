#!/usr/bin/env python3
"""Prints how much work the compiler's schedule has for each benchmark program.

Times drift from run to run, but a lost fusion or a new copy shows in these counts at once. A test
compares them with counts.txt. Nothing is run, and no device is needed.
"""

import collections
import json
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

HERE = pathlib.Path(__file__).resolve().parent
TARGETS = {"vulkan-minimal": "vulkan-minimal", "cpu": str(HERE / "cpu-target.json")}
# The heading for each kind of step that costs time on the device, or waits for it.
STEPS = {"launch": "launches", "alloc": "arrays", "copy": "copies", "read": "reads"}


def walk(block: dict[str, Any]) -> Iterator[str]:
    for step in block.get("steps", []):
        yield step["op"]
        for nested in step.get("blocks", []):
            yield from walk(nested)


def count(variant: dict[str, Any]) -> list[int]:
    """Counts a step once, wherever it stands: in a loop, a branch or the path of a fallback."""
    callables = variant["functions"] + variant.get("procedures", [])
    steps = collections.Counter(op for each in callables for op in walk(each["body"]))
    return [len(variant["kernels"]), *(steps[op] for op in STEPS)]


def print_row(program: str, target: str, cells: list[int] | list[str]) -> None:
    print(f"{program:28}{target:16}" + "".join(f"{cell:>10}" for cell in cells))


def main() -> None:
    build = pathlib.Path(os.environ.get("TOSPIRV_BUILD_DIR", HERE.parent / "build"))
    compiler = shutil.which("tospirv-compile", path=build / "bin")
    if not compiler:
        sys.exit("error: run scripts/build first")
    flags = [f"--target={target}" for target in TARGETS.values()]
    print_row("program", "target", ["kernels", *STEPS.values()])
    for program in sorted(
        [*HERE.glob("programs/core/*.mlir"), *HERE.glob("programs/extra/*.mlir")]
    ):
        with tempfile.TemporaryDirectory() as scratch:
            bundle = pathlib.Path(scratch, "bundle")
            subprocess.run([compiler, program, "-o", bundle, *flags], check=True)
            variants = json.loads((bundle / "manifest.json").read_text())["variants"]
        for target, variant in zip(TARGETS, variants, strict=True):
            print_row(f"{program.parent.name}/{program.stem}", target, count(variant))


if __name__ == "__main__":
    main()
