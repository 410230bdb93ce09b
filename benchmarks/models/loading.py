"""Times the loading of a model and its first call, beside a steady call and a read of its files.

Every result is checked. docs/loading.md describes the method.
"""

import argparse
import concurrent.futures
import dataclasses
import json
import multiprocessing
import os
import pathlib
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any, TypeVar

import cases
import measure_models
import runtime
import suite
from contenders import Failure, execute
from worker import time_call

T = TypeVar("T")

STEADY_CALLS = 3
# The goal is that a load and its first call take at most this many steady calls and one read.
GOAL_CALLS = 3

DEVICE, READ, STEADY = "open the device", "read the files", "steady call"
LOAD, FIRST, AGAIN, FIRST_AGAIN = "load", "first call", "load again", "its first call"
MANIFEST, KERNELS, CONSTANTS, REST = "manifest", "pipelines", "upload", "initializer"


@dataclasses.dataclass
class Time:
    wall_ms: float
    cpu_ms: float  # Of all the process's threads, a CPU driver's included.


Times = dict[str, Time]


def timed(times: Times, name: str, work: Callable[[], T]) -> T:
    wall, cpu = time.perf_counter(), time.process_time()
    result = work()
    times[name] = Time((time.perf_counter() - wall) * 1e3, (time.process_time() - cpu) * 1e3)
    return result


def in_new_process(work: Callable[..., Times], *arguments: object) -> Times:
    context = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, context) as pool:
        return pool.submit(work, *arguments).result()


def time_whole(library: pathlib.Path, bundle: pathlib.Path, case: cases.Case) -> Times:
    def call(program: runtime.Program) -> Time:
        sample = time_call(program, case, 0)
        return Time(sample.wall_ms, sample.cpu_ms)

    times: Times = {}
    device = timed(times, DEVICE, lambda: runtime.Device(library))
    program = timed(times, LOAD, lambda: runtime.Program(device, bundle))
    times[FIRST] = call(program)
    times[STEADY] = min((call(program) for _ in range(STEADY_CALLS)), key=lambda t: t.wall_ms)
    device.api.tospirv_program_destroy(program.handle)
    times[FIRST_AGAIN] = call(timed(times, AGAIN, lambda: runtime.Program(device, bundle)))
    return times


def time_part(library: pathlib.Path, bundle: pathlib.Path) -> Times:
    times: Times = {}
    device = runtime.Device(library)
    timed(times, bundle.name, lambda: runtime.Program(device, bundle))
    return times


def time_reading(bundle: pathlib.Path) -> Times:
    times: Times = {}
    timed(times, READ, lambda: [path.read_bytes() for path in bundle.iterdir()])
    return times


def make_parts(bundle: pathlib.Path) -> list[pathlib.Path]:
    """Writes bundles of the same files, each of which has the runtime do one part of a load."""
    whole = json.loads((bundle / "manifest.json").read_text())
    del whole["checksum"]
    (variant,) = whole["variants"]
    empty = {"target": variant["target"]}
    # Loading uploads each constant that some function names. The others are only allocated.
    files = [number for number, constant in enumerate(whole["constants"]) if constant.get("file")]
    steps = [{"op": "constant", "index": i, "element_size": 1, "results": [i]} for i in files]
    variants: dict[str, list[Any]] = {
        # The runtime reads all variants, and loads the first.
        MANIFEST: [empty, variant],
        KERNELS: [empty | {"kernels": variant["kernels"]}],
        CONSTANTS: [empty | {"functions": [{"name": "f", "body": {"steps": steps}}]}],
    }
    for name in variants:
        folder = bundle.with_name(name)
        folder.mkdir()
        (folder / "manifest.json").write_text(json.dumps(whole | {"variants": variants[name]}))
        for path in bundle.iterdir():
            if path.name != "manifest.json":
                (folder / path.name).hardlink_to(path)
    return [bundle.with_name(name) for name in variants]


def print_report(rounds: list[Times]) -> None:
    def median(*names: str, of: str = "wall_ms") -> float:
        return float(statistics.median(sum(getattr(r[n], of) for n in names) for r in rounds))

    print(f"{'Median of ' + str(len(rounds)):<20}{'Wall, ms':>10}{'CPU, ms':>10}")
    parts = MANIFEST, KERNELS, CONSTANTS
    for name in DEVICE, LOAD, *parts, REST, FIRST, STEADY, AGAIN, FIRST_AGAIN, READ:
        # The parts of a load overlap, so only their CPU times add up.
        if name == REST:
            wall, cpu = "", median(LOAD, of="cpu_ms") - median(*parts, of="cpu_ms")
        else:
            wall, cpu = f"{median(name):.0f}", median(name, of="cpu_ms")
        print(f"{'  ' * (name in (*parts, REST)) + name:<20}{wall:>10}{cpu:>10.0f}")
    goal = GOAL_CALLS * median(STEADY) + median(READ)
    print(f"\n{GOAL_CALLS} steady calls and a read: {goal:.0f} ms")
    for where, names in ("a new", (LOAD, FIRST)), ("the same", (AGAIN, FIRST_AGAIN)):
        total = median(*names)
        print(f"A load and a call in {where} process: {total:.0f} ms, {total / goal:.2f} of that")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run --loading", description=__doc__)
    add = parser.add_argument
    add("--loading", action="store_true", help=argparse.SUPPRESS)
    add(
        "--model",
        type=pathlib.Path,
        metavar="DIR",
        help="a folder with model.mlir, input0.npy, ... and expected0.npy (default: ResNet-50)",
    )
    add("--rounds", type=int, default=7, help="interleaved rounds (default: 7)")
    add("--bin", type=pathlib.Path, default=suite.BUILD / "bin", help="the folder of our tools")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    options.runtime = options.bin.resolve().parent / "lib/libConvertToSPIRVRuntime.so"
    needed = [options.model / "model.mlir"] if options.model else []
    for path in options.bin / "tospirv-run", options.runtime, *needed:
        if not path.exists():
            parser.error(f"{path} does not exist")
    return options


def main() -> None:
    options = parse_options()
    description = execute(options.bin / "tospirv-run", "--dump-target").output
    print(f"Device: {json.loads(description)['name']}", flush=True)
    if not options.model:
        measure_models.make_models([b for b in suite.BENCHMARKS if b.name == "resnet50"])
    folder = options.model or suite.MODELS / "resnet50"
    case = cases.load_single_call(folder, suite.EXACT)
    with tempfile.TemporaryDirectory() as name:
        bundle, target = pathlib.Path(name, "bundle"), pathlib.Path(name, "target.json")
        target.write_text(description)
        source = folder / "model.mlir"
        execute(options.bin / "tospirv-compile", source, "-o", bundle, f"--target={target}")
        parts = make_parts(bundle)

        # This first load fills the runtime's cache, and the driver's own.
        os.environ["TOSPIRV_PIPELINE_CACHE"] = f"{name}/cache"
        in_new_process(time_whole, options.runtime, bundle, case)
        rounds = []
        for _ in range(options.rounds):
            times = in_new_process(time_whole, options.runtime, bundle, case)
            for part in parts:
                times |= in_new_process(time_part, options.runtime, part)
            rounds.append(times | in_new_process(time_reading, bundle))
    print_report(rounds)


if __name__ == "__main__":
    try:
        main()
    except Failure as error:
        sys.exit(f"error: {error}")
