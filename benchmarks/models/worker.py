"""Keeps a model loaded in a process of its own, so that several can take turns on the device.

An *engine* is what runs the model: our runtime or a peer. It is a module with a class `Engine`,
which is made from a `Job` and called with arrays. A *switch* is a named change to its default
settings. An engine fails if it would leave heavy work to the host's own code.
"""

import contextlib
import dataclasses
import importlib
import itertools
import multiprocessing
import pathlib
import time
from multiprocessing.connection import Connection
from typing import Any

from cases import Case
from contenders import Failure

# For one request. Filling a long cache on a CPU driver takes the longest.
TIMEOUT_SECONDS = 600


@dataclasses.dataclass(frozen=True)
class Job:
    engine: str
    model: pathlib.Path
    case: Case
    device: str
    switches: frozenset[str] = frozenset()
    library: pathlib.Path = pathlib.Path()  # For an engine that is no Python package.

    def require_device(self, name: str) -> None:
        if not name.startswith(self.device):
            raise Failure(f"it runs on '{name}', not on '{self.device}'")


@dataclasses.dataclass
class Sample:
    """One call, from arguments in host memory to the result in host memory."""

    wall_ms: float
    cpu_ms: float  # Of all the process's threads, a CPU driver's included.
    error: float  # The largest difference from the right result.


def time_call(engine: Any, case: Case, call: int) -> Sample:
    wall, cpu = time.perf_counter(), time.process_time()
    result = engine(*case.calls[call])
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    if fault := case.find_fault(call, result):
        raise Failure(f"wrong result: {fault}")
    return Sample(wall * 1e3, cpu * 1e3, float(abs(result - case.expected[call]).max()))


def serve(job: Job, pipe: Connection) -> None:
    """Loads the model, and then answers each number with the samples of that many calls."""
    try:
        engine = importlib.import_module(job.engine).Engine(job)
        for arguments in job.case.prologue:
            engine(*arguments)
        order = itertools.cycle(range(len(job.case.calls)))
        while True:
            calls = itertools.islice(order, pipe.recv())
            pipe.send([time_call(engine, job.case, call) for call in calls])
    except (Exception, SystemExit) as error:  # Each engine has exceptions of its own.
        pipe.send(Failure(f"{error}".strip().partition("\n")[0][:300] or repr(error)))


class Worker:
    def __init__(self, job: Job) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=serve, args=(job, theirs), daemon=True)
        self.process.start()
        theirs.close()
        self.run(0)  # Loading must not overlap another's turn.

    def receive(self) -> Any:
        try:
            ready = self.pipe.poll(TIMEOUT_SECONDS)
            answer = self.pipe.recv() if ready else Failure(f"no answer in {TIMEOUT_SECONDS} s")
        except (EOFError, ConnectionError):
            self.process.join()
            answer = Failure(f"its process ended with status {self.process.exitcode}")
        if isinstance(answer, Failure):
            self.close()
            raise answer
        return answer

    def run(self, calls: int) -> list[Sample]:
        """Makes the next calls of the case, and checks each result."""
        with contextlib.suppress(ConnectionError):  # The answer says why it has ended.
            self.pipe.send(calls)
        return list(self.receive())

    def close(self) -> None:
        self.process.kill()
        self.process.join()
