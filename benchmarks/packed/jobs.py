"""What is done with one program. A job fills in `result` as it goes, and raises its failure."""

from __future__ import annotations

import contextlib
import json
import math
import pathlib
import time
from collections.abc import Callable, Iterator

from packed import arrays, summary
from packed.arrays import Json
from packed.processes import Failure
from packed.session import Call, Session

# A contender's turn in a round lasts about this long, so that a GPU's clocks have risen.
TURN_MS = 200
MOST_CALLS = 5000
# A digest that need not be carried can afford short blocks.
MOST_BLOCKS = 65536
# With the generic strategy, lavapipe does about 10^9 operations a second.
MOST_GENERIC_FLOPS_ON_CPU = 10**10
# A program with fewer operations for each byte is bound by memory, and is compared with a copy.
MEMORY_BOUND = 8
# Tuning compiles and runs a program many times, and so has this many timeouts.
TUNING_TIMEOUTS = 4

Contenders = dict[str, Callable[[], float]]


def check(session: Session, program: Json, folder: pathlib.Path, result: Json) -> None:
    session.compile(program, folder / "bundle")
    for case in program["cases"]:
        call = Call(program, case, folder)
        session.run(folder / "bundle", *call.flags, *call.output_flags)
        call.check(case["expected"])


class Ours:
    """Times a bundle by the device's timestamps, from its first launch to the end of its last."""

    def __init__(self, session: Session, bundle: pathlib.Path, flags: list[str]) -> None:
        self.session, self.bundle, self.flags = session, bundle, flags
        self.wall_ms = math.inf
        self.slices: list[Json] = []

    def call(self, count: int, *flags: str) -> None:
        printed = self.session.run(self.bundle, *self.flags, f"--benchmark={count}", *flags)
        self.wall_ms = json.loads(printed.splitlines()[-1])["median_ms"]

    def __call__(self) -> float:
        trace = self.bundle.with_name("trace.json")
        self.call(min(max(round(TURN_MS / self.wall_ms), 1), MOST_CALLS), f"--trace={trace}")
        events = json.loads(trace.read_text(encoding="utf-8"))["traceEvents"]
        self.slices = [event for event in events if event["ph"] == "X"]
        if not self.slices:
            raise Failure("refused", "the program launches nothing")
        return float(self.slices[-1]["ts"] + self.slices[-1]["dur"]) / 1e3

    def list_kernels(self) -> list[Json]:
        return [
            {"ops": each["name"], "ms": each["dur"] / 1e3, **each["args"]} for each in self.slices
        ]


def make_copy(session: Session, floats: int, folder: pathlib.Path) -> Ours:
    """benchmarks/baselines/copy.comp, on an array of a multiple of 65536 floats."""
    steps: list[Json] = [
        {"op": "integer", "value": value, "results": [number]}
        for number, value in enumerate([64, floats // 65536, 1, floats], 1)
    ]
    steps.append({"op": "alloc", "element_size": 4, "operands": [4], "results": [5]})
    steps.append({"op": "launch", "index": 0, "operands": [1, 2, 3, 0, 5]})
    kernel = {
        "name": "copy",
        "file": "copy.spv",
        "entry_point": "main",
        "spirv_version": "1.3",
        "workgroup_size": [256, 1, 1],
        "bindings": [{"access": "read"}, {"access": "write"}],
    }
    types = [{"type": "f32", "shape": [floats]}]
    body = {"arguments": [0], "steps": steps, "results": [5]}
    function = {"name": "main", "arguments": types, "results": types, "body": body}
    variant = {"target": {}, "kernels": [kernel], "functions": [function]}
    bundle = folder / "copy"
    bundle.mkdir()
    (bundle / "copy.spv").write_bytes(session.copy_kernel)
    (bundle / "manifest.json").write_text(json.dumps({"format_version": 1, "variants": [variant]}))
    copy = Ours(session, bundle, [f"--input={floats}xf32=0.3"])
    copy.call(1)
    return copy


@contextlib.contextmanager
def as_extra(result: Json, name: str) -> Iterator[None]:
    """For what only adds to a result, so that its failure does not lose the rest."""
    try:
        yield
    except Failure as failure:
        result.setdefault("notes", []).append(f"{name}: {failure}")


class Benchmark:
    def __init__(self, session: Session, program: Json, folder: pathlib.Path, result: Json) -> None:
        self.session, self.program, self.folder, self.result = session, program, folder, result
        self.call = Call(program, program["cases"][0], folder)
        result.update(flops=program["flops"], bytes=program["bytes"], ms={})
        self.peer = None
        if session.torch and program["name"] in session.torch.formulas:
            with as_extra(result, "PyTorch"):
                session.torch.call("load", program["name"], list(map(str, self.call.inputs)))
                self.peer = session.torch

    def check_outputs(self) -> None:
        """Compares the outputs with the best reference that there is."""
        call, peer, self.peer = self.call, self.peer, None
        if peer:
            with as_extra(self.result, "PyTorch"):
                fault = peer.call("find_fault", str(call.outputs[0]), self.program["tolerance"])
                self.peer = peer
        if self.peer:
            self.result["reference"] = "PyTorch"
            if fault:
                raise Failure("wrong", fault)
        elif "expected" in call.case:
            self.result["reference"] = "CPU"
            call.check(call.case["expected"])
        else:
            digests = None
            with as_extra(self.result, "the generic strategy"):
                digests = self.run_generic()
            self.result["reference"] = "generic" if digests else summary.NO_REFERENCE
            call.check(digests or [])

    def run_generic(self) -> list[Json]:
        bundle = self.folder / "generic"
        paths = [path.with_suffix(".generic.npy") for path in self.call.outputs]
        if self.session.is_cpu and self.program["flops"] > MOST_GENERIC_FLOPS_ON_CPU:
            raise Failure("timeout", "it would take too long on a CPU")
        self.session.compile(self.program, bundle, "--generic-strategy")
        self.session.run(bundle, *self.call.flags, *(f"--output={path}" for path in paths))
        return [arrays.make_digest(arrays.Array.load(path), MOST_BLOCKS) for path in paths]

    def prepare(self, name: str, *flags: str) -> Ours:
        """Compiles the program, and checks its results."""
        start = time.monotonic()
        self.source = self.session.compile(self.program, self.folder / name, *flags)
        self.result["compile_s"] = round(time.monotonic() - start, 2)
        ours = Ours(self.session, self.folder / name, self.call.flags)
        ours.call(1, *self.call.output_flags)
        self.check_outputs()
        return ours

    def list_rivals(self) -> Contenders:
        rivals: Contenders = {}
        if peer := self.peer:
            rivals["PyTorch"] = lambda: peer.call("time_formula", TURN_MS)
        moved = self.program["bytes"]
        if self.program["flops"] < MEMORY_BOUND * moved:
            floats = max(1, round(moved / 8 / 65536)) * 65536
            torch, scale = self.session.torch, moved / (8 * floats)
            with as_extra(self.result, "copy"):
                if torch:
                    rivals["copy"] = lambda: scale * torch.call("time_copy", floats, TURN_MS)
                else:
                    copy = make_copy(self.session, floats, self.folder)
                    rivals["copy"] = lambda: scale * copy()
        return rivals

    def race(self, ours: dict[str, Ours]) -> None:
        """The contenders take turns, and the best round of each counts."""
        best, rivals = self.result["ms"], self.list_rivals()
        for _ in range(self.session.rounds):
            for name, bundle in ours.items():
                best[name] = min(bundle(), best.get(name, math.inf))
                self.result.update(wall_ms=bundle.wall_ms, kernels=bundle.list_kernels())
            for name in list(rivals):
                with as_extra(self.result, name):
                    rival = rivals.pop(name)
                    best[name] = min(rival(), best.get(name, math.inf))
                    rivals[name] = rival
        # Not every driver has statistics, which is not worth a remark on each benchmark.
        try:
            self.result["kernel_stats"] = self.session.run(bundle.bundle, "--kernel-stats")
        except Failure as failure:
            self.result["kernel_stats"] = str(failure)


def measure(session: Session, program: Json, folder: pathlib.Path, result: Json) -> None:
    benchmark = Benchmark(session, program, folder, result)
    benchmark.race({"ours": benchmark.prepare("ours")})


def tune(session: Session, program: Json, folder: pathlib.Path, result: Json) -> None:
    benchmark, tuning = Benchmark(session, program, folder, result), folder / "tuning.json"
    untuned = benchmark.prepare("untuned")
    target, *others = session.compiler[1:]
    flags = [target, *(f"--compile-arg={flag}" for flag in others), f"--tune={tuning}"]
    session.run(benchmark.source, *benchmark.call.flags, *flags, scale=TUNING_TIMEOUTS)
    result["tuning"] = json.loads(tuning.read_text())
    benchmark.race({"untuned": untuned, "ours": benchmark.prepare("ours", f"--tuning={tuning}")})
