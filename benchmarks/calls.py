#!/usr/bin/python3
"""Measures what calls cost the host, through the C API. docs/benchmarks.md has the method.

chain   times a chain of small asynchronous calls against blocking ones.
decode  times the host's share of SmolLM2's decoding steps. `benchmarks/run --models` makes its
        model.
"""

import argparse
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time
from ctypes import byref, c_size_t, c_void_p

import numpy as np

ROOT = pathlib.Path(__file__).resolve().parents[1]
sys.path += [str(ROOT / path) for path in ("benchmarks/models", "examples/models", "test/harness")]

import cases  # noqa: E402
import runtime  # noqa: E402
import suite  # noqa: E402
from bundles import Bundle, Function  # noqa: E402

LIBRARY = "lib/libConvertToSPIRVRuntime.so"
CHAIN_LENGTH, ELEMENTS = 100, 64


class Chain:
    """Adds an array to a running sum 100 times, with `launches` of those in each call."""

    def __init__(self, device: runtime.Device, call: str, launches: int) -> None:
        # The bundle has version 1, so that any release can load it.
        add = Function("?xindex", "?xindex")
        total, term = add.arguments
        for _ in range(launches):
            total = add.add(total, term)
        with tempfile.TemporaryDirectory() as folder:
            bundle = Bundle(add.returns((total, "?xindex"))).write(pathlib.Path(folder))
            self.program = runtime.Program(device, bundle)
        self.device, self.calls = device, CHAIN_LENGTH // launches
        self.call = device.bind(call)
        self.values = np.arange(ELEMENTS, dtype=np.int32)
        self.term = self.device.upload(self.values)

    def time(self) -> float:
        """Returns the milliseconds from the first call until the sum is on the host."""
        destroy, counts = self.device.api.tospirv_array_destroy, (c_size_t(2), c_size_t(1))
        arguments, total = (c_void_p * 2)(self.term, self.term), c_void_p()
        given = self.program.handle, b"main", arguments, counts[0], byref(total), counts[1]
        start = time.perf_counter()
        for step in range(self.calls):
            if error := self.call(*given):
                self.device.fail(error)
            if step:
                destroy(c_void_p(arguments[0]))
            arguments[0] = total
        got = self.device.download(total)
        elapsed = time.perf_counter() - start
        destroy(total)
        if not np.array_equal(got, (CHAIN_LENGTH + 1) * self.values):
            sys.exit("error: the sum is wrong")
        return 1e3 * elapsed


def measure_chain(options: argparse.Namespace) -> None:
    device = runtime.Device(options.build / LIBRARY, options.device)
    chains = {
        "asynchronous calls": Chain(device, "program_call_async", 1),
        "blocking calls": Chain(device, "program_call", 1),
        "all in one call": Chain(device, "program_call", CHAIN_LENGTH),
    }
    if options.against:
        other = runtime.Device(options.against / LIBRARY, options.device)
        chains["blocking, other build"] = Chain(other, "program_call", 1)
    rounds = [[chain.time() for chain in chains.values()] for _ in range(options.rounds + 1)]
    medians = np.median(rounds[1:], axis=0)
    for name, median in zip(chains, medians, strict=True):
        print(f"{name:22} {median:7.2f} ms  {median / medians[0]:5.2f}")


class Decoder:
    """Takes steps as a C program would, with as little of Python in them as can be."""

    def __init__(self, program: runtime.Program, case: cases.Case) -> None:
        self.program, self.logits = program, np.empty_like(case.expected[0], np.float32)
        self.arrays = [program.device.upload(value) for value in case.calls[0]]

    def time(self, arguments: cases.Arguments) -> tuple[float, float]:
        """Returns the milliseconds of this thread's CPU time, and those of the clock."""
        device, result = self.program.device, c_void_p()
        given = (c_void_p * len(self.arrays))(*self.arrays), c_size_t(len(self.arrays))
        calls: list[tuple[str, tuple[object, ...]]] = [
            *(("array_write", (array, *point_to(x))) for array, x in zip(self.arrays, arguments)),
            ("program_call", (self.program.handle, b"main", *given, byref(result), c_size_t(1))),
            ("array_read", (result, *point_to(self.logits))),
        ]
        bound = [(device.bind(name), values) for name, values in calls]
        start = time.thread_time(), time.perf_counter()
        for function, values in bound:
            if error := function(*values):
                device.fail(error)
        device.api.tospirv_array_destroy(result)
        return 1e3 * (time.thread_time() - start[0]), 1e3 * (time.perf_counter() - start[1])


def point_to(array: runtime.Array) -> tuple[c_void_p, c_size_t]:
    return c_void_p(array.ctypes.data), c_size_t(array.nbytes)


def measure_decode(options: argparse.Namespace, work: pathlib.Path) -> None:
    folder, target = suite.MODELS / "smollm2-f32", work / "target.json"
    if not (folder / "decode.npz").exists():
        sys.exit("error: first run benchmarks/run --models --only=smollm2-decode")
    device = runtime.Device(options.build / LIBRARY, options.device)
    target.write_text(device.describe())
    command = [options.build / "bin/tospirv-compile", folder / "model.mlir", f"--target={target}"]
    subprocess.run([*command, "-o", work / "bundle"], check=True)
    program = runtime.Program(device, work / "bundle")
    case = cases.load_text(folder / "decode.npz", suite.EXACT, greedy=True)
    for arguments in case.prologue:
        program(*arguments)

    # A driver works on threads of its own, so this thread's CPU time is the host's share. Each
    # step has a new position, and the first round has the driver compile the kernels.
    decoder, host, whole = Decoder(program, case), [], []
    for timed in False, True:
        for step, arguments in enumerate(case.calls):
            host_time, whole_time = decoder.time(arguments)
            if timed:
                host.append(host_time)
                whole.append(whole_time)
            if fault := case.find_fault(step, decoder.logits):
                sys.exit(f"error: {fault}")
    print(f"A step takes {statistics.median(whole):.1f} ms.")
    print(f"The host's share is {statistics.median(host):.2f} ms, and at most {max(host):.2f}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("benchmark", choices=["chain", "decode"])
    add("--build", type=pathlib.Path, default=suite.BUILD, help="the build folder to time")
    add("--against", type=pathlib.Path, help="for the chain, another, such as the last release's")
    add("--device", type=int, default=0, help="a number from tospirv-run --list-devices")
    add("--rounds", type=int, default=200, help="of the chain")
    options = parser.parse_args()
    for build in options.build, options.against:
        if build and not (build / LIBRARY).exists():
            sys.exit(f"error: {build / LIBRARY} does not exist")
    if options.benchmark == "chain":
        measure_chain(options)
    else:
        with tempfile.TemporaryDirectory() as work:
            measure_decode(options, pathlib.Path(work))


if __name__ == "__main__":
    main()
