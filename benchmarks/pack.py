"""Writes the package that docs/gpu-package.md describes. benchmarks/pack calls this.

A package is a zip file that Python can run. It has the modules of `packed`, the tools, and a
*plan*: each program's text, the recipes for its inputs, and digests of its results on the CPU.
"""

import argparse
import concurrent.futures
import json
import math
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import zipfile

import numpy as np

import spec
from compare import DEFAULT_RTOL
from packed import arrays
from packed.arrays import Json
from references import Reference, make_reference

HERE = pathlib.Path(__file__).resolve().parent
DEFAULT_PATHS = [HERE.parent / "test/execution/programs", HERE / "programs/gpu"]
MOST_BYTES = 60_000_000

# A longer input is pieced together from this many elements.
POOL = 8192
# The elements of these distributions are independent, and none of them is rare.
POOLED = ("uniform", "normal", "ints", "choice")
MOST_BLOCKS = 1024
# The CPU reference is a plain nest of loops, which would take many seconds for more.
MOST_FLOPS = 300_000_000


def make_recipes(program: spec.Program, case: spec.Case) -> list[Json]:
    shapes, lines = [], []
    for line in case.inputs:
        match = re.fullmatch(r"((?:\d+x)*)(\S+ +(\w+).*)", line)
        if not match:
            raise spec.BrokenProgram(f"bad INPUT: {line}")
        shapes.append([int(size) for size in match[1].split("x")[:-1]])
        is_splat = match[3] == "values" and len(line.split()) == 3
        is_pooled = math.prod(shapes[-1]) > POOL and (match[3] in POOLED or is_splat)
        lines.append(f"{POOL}x{match[2]}" if is_pooled else line)
    pools = spec.make_inputs(program, spec.Case(case.name, lines), seed=0)
    return [
        {"descr": pool.dtype.str, "shape": shape, "pool": arrays.encode(pool.tobytes())}
        for pool, shape in zip(pools, shapes)
    ]


def digest_results(oracle: Reference, recipes: list[Json]) -> list[Json]:
    inputs = map(arrays.make_input, recipes)
    results = oracle([np.frombuffer(each.data, each.descr).reshape(each.shape) for each in inputs])
    return [
        arrays.make_digest(arrays.Array(r.dtype.str, list(r.shape), r.tobytes()), MOST_BLOCKS)
        for r in results
    ]


def describe_tolerance(tolerance: spec.Tolerance) -> Json:
    """Has an `rtol` for each format of floats."""
    given = 0 if tolerance.exact else tolerance.rtol
    rtol = {
        np.dtype(t).char: usual if given is None else given for t, usual in DEFAULT_RTOL.items()
    }
    return {"atol": tolerance.atol, "rtol": rtol}


def describe(path: pathlib.Path) -> Json:
    """A program with a `// BYTES:` line is a benchmark, of which only the first case is run."""
    try:
        program = spec.load(path)
        oracle = make_reference(program)
        notes = dict(re.findall(r"^// (FLOPS|BYTES): *(\d+)", program.text, re.M))
        flops, is_benchmark = int(notes.get("FLOPS", 0)), "BYTES" in notes
        cases = []
        for case in program.cases[:1] if is_benchmark else program.cases:
            cases.append({"name": case.name, "inputs": (recipes := make_recipes(program, case))})
            if not is_benchmark or flops <= MOST_FLOPS:
                cases[-1]["expected"] = digest_results(oracle, recipes)
    except spec.BrokenProgram as error:
        raise spec.BrokenProgram(f"{path}: {error}") from None
    return {
        "name": path.stem,
        "text": program.text,
        "function": program.function,
        "outputs": oracle.num_outputs,
        "tolerance": describe_tolerance(program.tolerance),
        "cases": cases,
        **({"flops": flops, "bytes": int(notes["BYTES"])} if is_benchmark else {}),
    }


def find_programs(paths: list[pathlib.Path]) -> list[pathlib.Path]:
    found: dict[tuple[str, bool], pathlib.Path] = {}
    for path in paths:
        for file in sorted(path.rglob("*.mlir")) if path.is_dir() else [path]:
            key = file.stem, "\n// BYTES:" in file.read_text()
            if found.setdefault(key, file) != file:
                raise spec.BrokenProgram(f"{found[key]} and {file} have the same name")
    if not found:
        raise spec.BrokenProgram("there is no program to pack")
    return list(found.values())


def get_version() -> str:
    command = ["git", "-C", str(HERE), "describe", "--always", "--dirty"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip() or "unknown"


def write_package(path: pathlib.Path, plan: Json, tools: pathlib.Path | None) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        kernel, partial = pathlib.Path(folder, "copy.spv"), pathlib.Path(folder, "package")
        compiler = ["glslangValidator", "--quiet", "-V", "--target-env", "vulkan1.1"]
        subprocess.run([*compiler, HERE / "baselines/copy.comp", "-o", kernel], check=True)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as package:
            package.writestr("__main__.py", "from packed.main import main\n\nmain()\n")
            for module in sorted(HERE.glob("packed/*.py")):
                package.write(module, module.relative_to(HERE))
            package.write(kernel, kernel.name)
            package.writestr("plan.json", json.dumps(plan), zipfile.ZIP_LZMA)
            if tools:
                package.write(tools, "tools.tar.xz", zipfile.ZIP_STORED)
        size = partial.stat().st_size
        if size >= MOST_BYTES:
            sys.exit(f"error: the package would have {size / 1e6:.1f} MB; pack fewer programs")
        partial.replace(path)
    print(f"{path}: {len(plan['programs'])} programs, {size / 1e6:.1f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks/pack", description=__doc__)
    parser.add_argument("package", type=pathlib.Path)
    parser.add_argument("paths", nargs="*", type=pathlib.Path, default=DEFAULT_PATHS)
    parser.add_argument("--tools", type=pathlib.Path)
    options = parser.parse_args()
    try:
        with concurrent.futures.ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            programs = list(pool.map(describe, find_programs(options.paths)))
        plan = {"version": get_version(), "programs": programs}
        write_package(options.package, plan, options.tools)
    except (spec.BrokenProgram, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
