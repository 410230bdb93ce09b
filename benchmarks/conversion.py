#!/usr/bin/env python3
"""Times convert-to-spirv beside stock MLIR's test pass, on modules that both can convert."""

import argparse
import dataclasses
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable

TARGET = (
    "#spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, "
    "#spirv.resource_limits<>>"
)
BUFFER = "memref<4096xf32>"


def scalar_step(n: int) -> str:
    return f"""
    %i{n + 1} = arith.addi %i{n}, %stride : index
    %x{n} = memref.load %in[%i{n + 1}] : {BUFFER}
    %p{n} = arith.mulf %x{n}, %v{n} : f32
    %v{n + 1} = arith.addf %p{n}, %x{n} : f32
    memref.store %v{n + 1}, %out[%i{n + 1}] : {BUFFER}"""


def loop_step(n: int) -> str:
    return f"""
    %i{n + 1} = arith.addi %i{n}, %stride : index
    %v{n + 1} = scf.for %j = %i{n} to %i{n + 1} step %stride iter_args(%sum = %v{n}) -> f32 {{
      %x = memref.load %in[%j] : {BUFFER}
      %next = arith.addf %sum, %x : f32
      scf.yield %next : f32
    }}"""


def vector_step(n: int) -> str:
    return f"""
    %i{n + 1} = arith.addi %i{n}, %stride : index
    %s{n} = vector.broadcast %v{n} : f32 to vector<4xf32>
    %p{n} = arith.mulf %s{n}, %w{n} : vector<4xf32>
    %w{n + 1} = arith.addf %p{n}, %w{n} : vector<4xf32>
    %v{n + 1} = vector.extract %w{n + 1}[2] : f32 from vector<4xf32>"""


def kernel(name: str, step: Callable[[int], str], ops: int) -> str:
    steps = ops // 5
    return f"""
  gpu.func @{name}(%in: {BUFFER}, %out: {BUFFER}) kernel attributes {{
      spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>}} {{
    %i0 = gpu.thread_id x
    %stride = gpu.grid_dim x
    %v0 = memref.load %in[%i0] : {BUFFER}
    %w0 = vector.broadcast %v0 : f32 to vector<4xf32>
    {"".join(map(step, range(steps)))}
    memref.store %v{steps}, %out[%i{steps}] : {BUFFER}
    gpu.return
  }}"""


def program(modules: list[str]) -> str:
    body = "".join(f"gpu.module @m{n} {{{text}\n}}\n" for n, text in enumerate(modules))
    return f"module attributes {{gpu.container_module, spirv.target_env = {TARGET}}} {{\n{body}}}\n"


# What is counted, how many at the smaller size, and the program with that many.
WORKLOADS: list[tuple[str, int, Callable[[int], str]]] = [
    ("scalar ops", 10000, lambda n: program([kernel("k", scalar_step, n)])),
    ("vector ops", 10000, lambda n: program([kernel("k", vector_step, n)])),
    ("ops in loops", 2000, lambda n: program([kernel("k", loop_step, n)])),
    (
        "kernels in a module",
        100,
        lambda n: program(["".join(kernel(f"k{k}", scalar_step, 50) for k in range(n))]),
    ),
    ("modules", 100, lambda n: program([kernel("k", scalar_step, 50)] * n)),
]


@dataclasses.dataclass
class Cost:
    seconds: float = float("inf")
    peak_bytes: int = 0


def execute(*command: str | pathlib.Path) -> tuple[str, int]:
    """Returns what the command wrote to standard error, and its peak memory in bytes."""
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        messages = process.stderr.read() if process.stderr else ""
        # Unlike Popen.wait, wait4 also gives the peak memory.
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed: {messages[:500]}")
    return messages, usage.ru_maxrss * 1024


def convert(tool: str, name: str, source: pathlib.Path, best: Cost) -> None:
    """Keeps in `best` the least time that the pass alone takes, without parsing and printing."""
    output = source.with_suffix(f".{name}.mlirbc")
    flags = ["--mlir-timing", "--mlir-disable-threading", "--verify-each=false", "--emit-bytecode"]
    report, best.peak_bytes = execute(
        tool, source, f"--{name}=convert-gpu-modules=true", *flags, "-o", output
    )
    timer = re.search(r"([\d.]+) \(.*\) .*ConvertToSPIRVPass", report)
    if not timer:
        sys.exit(f"{tool} printed no time for the pass")
    best.seconds = min(best.seconds, float(timer[1]))


def main() -> None:
    root = pathlib.Path(__file__).resolve().parent.parent
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ours", default=str(root / "build/bin/tospirv-opt"))
    parser.add_argument("--stock", default="/usr/lib/llvm-22/bin/mlir-opt")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", metavar="REGEX", default="")
    args = parser.parse_args()
    sides = {"convert-to-spirv": args.ours, "test-convert-to-spirv": args.stock}

    print("| Input | Ours | Stock | Ours / stock | At ten times the size: ours / stock ", end="")
    print("| Growth of our time | Growth of our memory |\n" + "| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for what, count, generate in WORKLOADS:
            if not re.search(args.only, what):
                continue
            sources = {n: pathlib.Path(scratch, f"{n}.mlir") for n in (0, count, 10 * count)}
            for size, source in sources.items():
                source.write_text(generate(size))
            costs = {(name, size): Cost() for name in sides for size in sources}
            for _ in range(args.rounds):
                for (name, size), best in costs.items():
                    convert(sides[name], name, sources[size], best)
            for name in sides:
                converted = sources[count].with_suffix(f".{name}.mlirbc")
                execute(args.ours, converted, "--finish-spirv", "-o", "/dev/null")

            idle, small, large, _, stock_small, stock_large = costs.values()
            memory = (large.peak_bytes - idle.peak_bytes) / (small.peak_bytes - idle.peak_bytes)
            print(
                f"| {count} {what} | {small.seconds * 1000:.0f} ms "
                f"| {stock_small.seconds * 1000:.0f} ms "
                f"| {small.seconds / stock_small.seconds:.2f} "
                f"| {large.seconds / stock_large.seconds:.2f} "
                f"| {large.seconds / small.seconds:.1f} | {memory:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
