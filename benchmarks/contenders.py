"""The ways to run a workload: through our compiler and runtime, or through IREE's."""

import abc
import contextlib
import dataclasses
import json
import os
import pathlib
import statistics
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from workloads import Data, Workload

# Far above any model here. On some programs IREE does not finish compiling.
TIMEOUT_SECONDS = 60

# The programs themselves: the Python launchers on PATH would add to IREE's times.
IREE = pathlib.Path(sysconfig.get_path("platlib")) / "iree"
IREE_COMPILE = IREE / "compiler/_mlir_libs/iree-compile"
IREE_RUN = IREE / "_runtime_libs/iree-run-module"
IREE_BENCHMARK = IREE / "_runtime_libs/iree-benchmark-module"


class Failure(Exception):
    """A tool failed, or a result is wrong."""


@dataclasses.dataclass
class Finished:
    output: str
    seconds: float
    peak_bytes: int


def execute(
    *command: str | pathlib.Path, env: dict[str, str] | None = None, timeout: int = TIMEOUT_SECONDS
) -> Finished:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["timeout", "--foreground", str(timeout), *command],
            stdout=out,
            stderr=err,
            env=os.environ | (env or {}),
        )
        # Unlike Popen.wait, wait4 also gives the peak memory.
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            name, message = pathlib.Path(command[0]).name, err.readline().strip()[:300]
            raise Failure(f"{name} ended with status {process.returncode}: {message}")
        return Finished(out.read(), seconds, usage.ru_maxrss * 1024)


@dataclasses.dataclass
class Setup:
    """The tools and the device, for both sides."""

    compiler: pathlib.Path
    runner: list[str]
    target_file: pathlib.Path
    iree_device: str = ""
    iree_target: str = ""
    other: "Setup | None" = None  # Another build of this project.


@dataclasses.dataclass
class Result:
    """One contender's figures on one workload. A time is the best of the rounds."""

    failure: str | None = None
    flags: list[str] = dataclasses.field(default_factory=list)
    run_ms: float | None = None
    rounds_ms: list[float] = dataclasses.field(default_factory=list)
    cpu_ms: float | None = None
    largest_error: float | None = None
    compile_s: float | None = None
    first_call_s: float | None = None
    kernels: int | None = None
    compiler_peak_bytes: int | None = None
    weight_bytes: int | None = None
    live_bytes: int | None = None
    device_bytes: int | None = None

    @contextlib.contextmanager
    def recording_failure(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self.failure = str(failure)


class Contender(abc.ABC):
    def __init__(self, setup: Setup, workload: Workload, work: pathlib.Path, *flags: str) -> None:
        self.setup = setup
        self.workload = workload
        self.data: Data = workload.data
        self.work = pathlib.Path(tempfile.mkdtemp(dir=work))
        self.outputs = [self.work / f"output{i}.npy" for i in range(len(self.data.expected))]
        self.result = Result(flags=list(flags))

    @abc.abstractmethod
    def build(self) -> Finished:
        """Runs the compiler."""

    @abc.abstractmethod
    def call_command(self) -> list[str | pathlib.Path]:
        """The command that makes one call and saves its results."""

    @abc.abstractmethod
    def median_ms(self, calls: int) -> float:
        """Times whole calls after a warm-up, with the inputs already on the device."""

    def compile(self) -> None:
        done = self.build()
        self.result.compile_s = min(done.seconds, self.result.compile_s or done.seconds)
        if self.workload.is_model:
            # A child's peak is never below its parent's, which hides a small program's.
            self.result.compiler_peak_bytes = done.peak_bytes

    def check(self, cold: bool = False) -> None:
        """Makes one call and compares its results. If `cold`, the driver compiles anew."""
        no_cache = {
            "MESA_SHADER_CACHE_DISABLE": "true",
            "__GL_SHADER_DISK_CACHE": "0",
            "TOSPIRV_PIPELINE_CACHE": "off",
        }
        done = execute(*self.call_command(), env=no_cache if cold else None)
        if fault := self.data.find_fault(self.outputs):
            raise Failure(f"wrong result: {fault}")
        if cold:
            self.result.first_call_s = done.seconds


class Ours(Contender):
    @property
    def bundle(self) -> pathlib.Path:
        return self.work / "bundle"

    def build(self) -> Finished:
        options = [f"--target={self.setup.target_file}", *self.result.flags]
        return execute(self.setup.compiler, self.workload.source, "-o", self.bundle, *options)

    def call_command(self) -> list[str | pathlib.Path]:
        return [
            *self.setup.runner,
            self.bundle,
            f"--function={self.workload.function}",
            *(f"--input={path}" for path in self.data.inputs),
            *(f"--output={path}" for path in self.outputs),
        ]

    def median_ms(self, calls: int) -> float:
        done = execute(*self.call_command(), f"--benchmark={calls}")
        figures = json.loads(done.output.splitlines()[-1])
        self.result.kernels = figures["kernels"]
        self.result.weight_bytes = figures["constant_bytes"]
        self.result.device_bytes = figures["peak_device_bytes"]
        self.result.live_bytes = figures["largest_live_bytes"]
        return float(figures["median_ms"])


class Iree(Contender):
    # Each workload is measured with whichever is the fastest of those that are right.
    COMPILE_VARIANTS = [
        [*split, *abi]
        for split in ([], ["--iree-dispatch-creation-enable-split-reduction"])
        for abi in ([], ["--iree-vulkan-dispatch-abi=all"])
    ]

    @property
    def module(self) -> pathlib.Path:
        return self.work / "module.vmfb"

    def build(self) -> Finished:
        return execute(
            IREE_COMPILE,
            self.workload.source,
            "-o",
            self.module,
            "--iree-hal-target-device=vulkan",
            f"--iree-vulkan-target={self.setup.iree_target}",
            "--iree-opt-level=O3",
            *self.result.flags,
        )

    def call_options(self) -> list[str]:
        # Not --device_allocator=caching: with it, IREE 3.14 fails to allocate on Vulkan.
        return [
            f"--module={self.module}",
            f"--device={self.setup.iree_device}",
            f"--function={self.workload.function}",
            *(f"--input=@{path}" for path in self.data.inputs),
        ]

    def call_command(self) -> list[str | pathlib.Path]:
        return [IREE_RUN, *self.call_options(), *(f"--output=@{path}" for path in self.outputs)]

    def median_ms(self, calls: int) -> float:
        done = execute(
            IREE_BENCHMARK,
            *self.call_options(),
            f"--benchmark_repetitions={calls + 1}",
            "--benchmark_min_time=1x",
            "--benchmark_format=json",
            "--time_unit=ms",
        )
        rows: list[dict[str, Any]] = json.loads(done.output)["benchmarks"]
        times = [float(row["real_time"]) for row in rows if row["run_type"] == "iteration"]
        return statistics.median(times[1:])
