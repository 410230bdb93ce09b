"""Runs the tools in processes of their own, so that a crash or a hang costs one program."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
import signal
import subprocess
import tempfile
import time
from typing import Any

# A process that waits for a hung GPU may not die when it is killed.
SECONDS_TO_DIE = 2
CRASH_MARKS = re.compile(r"Stack dump:|LLVM ERROR|ended by signal|DeviceLost")

running: set[subprocess.Popen[bytes]] = set()


class OutOfTime(Exception):
    """The time for the whole run is over. That is no fault of the program at hand."""


class Failure(Exception):
    """`outcome` is one word for the report, such as `crash` or `wrong`."""

    def __init__(self, outcome: str, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome


def start(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    try:
        process = subprocess.Popen(command, start_new_session=True, **options)
    except OSError as error:
        raise Failure("crash", str(error)) from error
    running.add(process)
    return process


def stop(process: subprocess.Popen[bytes]) -> None:
    """Ends a process of `start`, and any that it has started."""
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGKILL)
            process.wait(SECONDS_TO_DIE)
    running.discard(process)


@dataclasses.dataclass
class Clock:
    """The limits on time: `timeout` for each process, and `end` for them all."""

    timeout: float
    end: float

    def left(self) -> float:
        return self.end - time.monotonic()

    def allow(self, scale: float = 1) -> float:
        """Returns the seconds for a step that may take `scale` times the timeout."""
        if self.left() <= 0:
            raise OutOfTime
        return min(scale * self.timeout, self.left())

    def explain_delay(self, seconds: float) -> Exception:
        if self.left() <= 0:
            return OutOfTime()
        return Failure("timeout", f"no result after {seconds:.0f} s")

    def run(self, command: list[str], env: dict[str, str], scale: float = 1) -> str:
        """Returns the standard output of a command that succeeds in time."""
        seconds = self.allow(scale)
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = start(
                command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=errors
            )
            try:
                status = process.wait(seconds)
            except subprocess.TimeoutExpired:
                raise self.explain_delay(seconds) from None
            finally:
                stop(process)
            log = errors if status else output
            log.seek(0)
            text = log.read().decode(errors="replace")
        if status == 0:
            return text
        # An interruption moves the end, and then kills the process.
        self.allow()
        crashed = status != 1 or CRASH_MARKS.search(text)
        raise Failure("crash" if crashed else "refused", f"exit {status}: {text.strip()[:1000]}")
