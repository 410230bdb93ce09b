"""Runs a bundle with our runtime, through the examples' binding of its C API."""

import runtime
from worker import Job


class Engine(runtime.Program):
    def __init__(self, job: Job) -> None:
        super().__init__(runtime.Device(job.library), job.model)
