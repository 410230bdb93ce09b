#!/usr/bin/python3
"""Times kernels from stock MLIR's transform dialect, converted by our two passes, beside the same
schedules written by hand in GLSL. It also counts the accesses that stay wide.

The programs are in vectorized/. See docs/benchmarks.md.
"""

import argparse
import dataclasses
import math
import os
import pathlib
import re
import subprocess
import sys
from collections.abc import Callable
from tempfile import TemporaryDirectory

import numpy as np
import numpy.typing as npt

HERE = pathlib.Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "test/harness"))

import vkrun  # noqa: E402

MLIR_OPT = pathlib.Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"), "mlir-opt")
STOCK_PASSES = [
    "--transform-interpreter",
    "--canonicalize",
    "--cse",
    "--gpu-kernel-outlining",
    "--spirv-attach-target=ver=v1.3 caps=Shader exts=SPV_KHR_storage_buffer_storage_class",
]
# The most floats that one instruction of a shader can load or store.
WIDTH = 4

Matrix = npt.NDArray[np.float32]


@dataclasses.dataclass
class Program:
    """A kernel on three square matrices, of which it writes the last."""

    name: str
    size: int
    groups: list[int]
    reference: Callable[[Matrix, Matrix, Matrix], Matrix]


@dataclasses.dataclass
class Kernel:
    binary: pathlib.Path
    entry: str
    bindings: list[int]  # Of the three matrices.


PROGRAMS = [
    Program("sum", 2048, [8, 2048, 1], lambda a, b, c: a + b),
    Program("matmul", 512, [16, 16, 1], lambda a, b, c: c + a @ b),
    Program("matmul_shared", 512, [16, 16, 1], lambda a, b, c: c + a @ b),
]


def execute(*command: str | pathlib.Path, text: str = "") -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {(done.stderr or done.stdout)[:500]}")
    return done.stdout


def count_in_source(text: str) -> int:
    """Counts each row of a transfer as one access, or as several if it is too long for one.

    A copy is a loop of one load and one store.
    """
    shapes = re.findall(r"vector\.transfer_(?:read|write) .*vector<([\dx]+)xf32>", text)
    rows = sum(math.prod(map(int, shape.split("x"))) // WIDTH for shape in shapes)
    return rows + 2 * text.count("memref.copy")


def count_in_binary(binary: pathlib.Path) -> tuple[int, int]:
    """Counts the wide and the scalar loads and stores, of storage and workgroup memory."""
    text = execute("spirv-dis", binary)
    pointees = dict(re.findall(r"(%\w+) = \w+ %_ptr_(?:StorageBuffer|Workgroup)_(\w+)", text))
    pointers = re.findall(r"(?:OpLoad %\w+|OpStore) (%\w+)", text)
    types = [pointees[pointer] for pointer in pointers if pointer in pointees]
    wide = sum(name.startswith(f"v{WIDTH}") for name in types)
    return wide, len(types) - wide


def convert(source: str, tools: pathlib.Path, folder: pathlib.Path) -> Kernel:
    passes = "--convert-to-spirv=convert-gpu-modules=true", "--finish-spirv"
    converted = execute(tools / "tospirv-opt", *passes, text=source)
    execute(tools / "tospirv-serialize", "-o", folder, text=converted)
    # Argument n of the launch has binding n, and outlining has put them in an order of its own.
    arguments = re.findall(r"(%\w+) : ", re.findall(r"gpu\.launch_func .*", source)[0])
    bindings = [arguments.index(f"%arg{n}") for n in range(3)]
    return Kernel(folder / "main_kernel.spv", "main_kernel", bindings)


def compile_glsl(program: Program, folder: pathlib.Path) -> Kernel:
    source, binary = HERE / f"vectorized/{program.name}.comp", folder / "glsl.spv"
    execute("glslangValidator", "-V", "--target-env", "vulkan1.1", source, "-o", binary)
    return Kernel(binary, "main", [0, 1, 2])


def measure(program: Program, kernels: list[Kernel], rounds: int, repeats: int) -> list[float]:
    """Checks each kernel, and returns its best time."""
    # Small integers make every sum exact.
    inputs = np.random.default_rng(0).integers(-8, 9, (3, program.size, program.size)).astype("f4")
    with vkrun.Runner("--no-robustness", "--timeout", "600") as runner:

        def dispatch(kernel: Kernel, *options: str) -> tuple[dict[int, bytes], str]:
            buffers = {n: matrix.tobytes() for n, matrix in zip(kernel.bindings, inputs)}
            module = kernel.binary.read_bytes()
            return runner.dispatch(module, kernel.entry, program.groups, buffers, *options)

        for kernel in kernels:
            result = np.frombuffer(dispatch(kernel)[0][kernel.bindings[2]], "f4")
            if not np.array_equal(result, program.reference(*inputs).ravel()):
                sys.exit(f"{kernel.binary.name} gives a wrong result for {program.name}")
        times = [
            [float(dispatch(kernel, f"repeat={repeats}")[1]) for kernel in kernels]
            for _ in range(rounds)
        ]
    return [min(column) for column in zip(*times)]


def main() -> None:
    build = pathlib.Path(os.environ.get("TOSPIRV_BUILD_DIR", HERE.parent / "build"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=pathlib.Path, default=build / "bin")
    parser.add_argument("--rounds", type=int, default=5, help="with 0, only count (default 5)")
    parser.add_argument("--repeats", type=int, default=5, help="dispatches in a round (default 5)")
    parser.add_argument("--only", metavar="REGEX", default="")
    args = parser.parse_args()

    columns = ["Program", "Wide accesses in the source", "Wide when converted"]
    columns += ["Narrow when converted"] + ["Converted", "GLSL", "Converted / GLSL"] * bool(
        args.rounds
    )
    print(f"| {' | '.join(columns)} |\n" + "| --- " * len(columns) + "|")
    for program in PROGRAMS:
        if not re.search(args.only, program.name):
            continue
        source = execute(MLIR_OPT, HERE / f"vectorized/{program.name}.mlir", *STOCK_PASSES)
        with TemporaryDirectory() as scratch:
            ours = convert(source, args.bin, folder := pathlib.Path(scratch))
            counts = count_in_source(source), *count_in_binary(ours.binary)
            cells = [f"`{program.name}`", *map(str, counts)]
            if args.rounds:
                kernels = [ours, compile_glsl(program, folder)]
                times = measure(program, kernels, args.rounds, args.repeats)
                cells += [f"{each * 1000:.1f} ms" for each in times]
                cells.append(f"{times[0] / times[1]:.2f}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
