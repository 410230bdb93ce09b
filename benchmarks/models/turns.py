"""Lets contenders take turns on the device, and finds a peer's fastest settings that way."""

import contextlib
import dataclasses
import math
import statistics
import sys
from collections.abc import Iterable

from contenders import Result
from worker import Job, Worker

# A turn lasts about this long, but has at least one call.
TURN_MS = 700
TUNING_ROUNDS = 2


def take_turn(worker: Worker, calls: int, result: Result) -> tuple[float, float]:
    """Returns the median wall time and CPU time of a call, in milliseconds."""
    samples = worker.run(calls)
    result.largest_error = max(result.largest_error or 0, *(s.error for s in samples))
    wall, cpu = zip(*((sample.wall_ms, sample.cpu_ms) for sample in samples))
    return statistics.median(wall), statistics.median(cpu)


def race(jobs: dict[str, Job], rounds: int) -> dict[str, Result]:
    """All jobs stay loaded. Each first makes every call of its case, which also warms it up."""
    results = {name: Result(flags=sorted(job.switches)) for name, job in jobs.items()}
    workers: dict[str, Worker] = {}
    with contextlib.ExitStack() as stack:
        for name, job in jobs.items():
            with results[name].recording_failure():
                workers[name] = stack.enter_context(contextlib.closing(Worker(job)))
                results[name].run_ms, _ = take_turn(
                    workers[name], len(job.case.calls), results[name]
                )
        for name in [*workers] * rounds:
            result = results[name]
            if result.failure:
                continue
            with result.recording_failure():
                calls = math.ceil(TURN_MS / (result.run_ms or TURN_MS))
                wall, cpu = take_turn(workers[name], calls, result)
                result.rounds_ms.append(wall)
                result.run_ms, result.cpu_ms = min(result.rounds_ms), min(cpu, result.cpu_ms or cpu)
    return results


def tune(job: Job, switches: Iterable[str]) -> Job:
    """Flips each switch in turn, and leaves it so if the peer is then right, and faster."""
    for switch in switches:
        flipped = dataclasses.replace(job, switches=job.switches ^ {switch})
        old, new = race({"old": job, "new": flipped}, TUNING_ROUNDS).values()
        for result in old, new:
            print(
                f"  {result.flags}: {result.failure or f'{result.run_ms:.1f} ms'}", file=sys.stderr
            )
        if not new.failure and (old.failure or min(new.rounds_ms) < min(old.rounds_ms)):
            job = flipped
    return job
