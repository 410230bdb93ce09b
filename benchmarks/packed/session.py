"""The tools, the device and PyTorch, as the checks and the benchmarks use them."""

from __future__ import annotations

import dataclasses
import json
import os
import pathlib
import select
import subprocess
import sys
from typing import Any

from packed import arrays, processes
from packed.arrays import Json
from packed.processes import Clock, Failure

# The folder or the zip file that this module was imported from.
HOME = pathlib.Path(__file__).absolute().parents[1]


class PyTorch:
    """Calls the methods of `Peer` in peer.py, and starts that again if it has failed."""

    def __init__(self, clock: Clock, log: pathlib.Path, target: Json) -> None:
        self.clock, self.log, self.target = clock, log, target
        self.process: subprocess.Popen[bytes] | None = None
        about = self.start()
        self.title: str = about["title"]
        self.formulas: list[str] = about["formulas"]

    def start(self) -> Any:
        paths = os.pathsep.join(filter(None, [str(HOME), os.environ.get("PYTHONPATH")]))
        with self.log.open("wb") as log:
            self.process = processes.start(
                [sys.executable, "-m", "packed.peer"],
                env={**os.environ, "PYTHONPATH": paths, "NVIDIA_TF32_OVERRIDE": "0"},
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        return self.call("open", self.target["name"], self.target["device_kind"] == "cpu")

    def call(self, *request: Any) -> Any:
        if not self.process:
            self.start()
        process, seconds = self.process, self.clock.allow()
        assert process and process.stdin and process.stdout
        try:
            process.stdin.write(json.dumps(request).encode() + b"\n")
            if not select.select([process.stdout], [], [], seconds)[0]:
                raise self.clock.explain_delay(seconds)
            answer = json.loads(process.stdout.readline())
            if "error" in answer:
                raise Failure("refused", answer["error"])
            return answer["value"]
        except (OSError, ValueError):
            self.close()
            self.clock.allow()
            lines = self.log.read_text(errors="replace").splitlines() or ["it has crashed"]
            raise Failure("crash", lines[-1]) from None
        except (Failure, processes.OutOfTime):
            # After an error, CUDA may fail every later call of the process.
            self.close()
            raise

    def close(self) -> None:
        if self.process:
            processes.stop(self.process)
        self.process = None


@dataclasses.dataclass
class Session:
    clock: Clock
    env: dict[str, str]
    # Each of these two has the options that every call of the tool takes.
    compiler: list[str]
    runner: list[str]
    copy_kernel: bytes
    rounds: int
    is_cpu: bool = False
    torch: PyTorch | None = None

    def run(self, *arguments: object, scale: float = 1) -> str:
        return self.clock.run([*self.runner, *map(str, arguments)], self.env, scale)

    def compile(self, program: Json, bundle: pathlib.Path, *flags: str) -> pathlib.Path:
        """Returns the file of the source, which is beside `bundle`."""
        source = bundle.with_name(f"{program['name']}.mlir")
        source.write_text(program["text"], encoding="utf-8")
        function = f"--function={program['function']}"
        self.clock.run([*self.compiler, str(source), "-o", str(bundle), function, *flags], self.env)
        return source


class Call:
    """The inputs of one case of a program, as files in `folder`."""

    def __init__(self, program: Json, case: Json, folder: pathlib.Path) -> None:
        self.program, self.case = program, case
        self.inputs = [folder / f"input{n}.npy" for n in range(len(case["inputs"]))]
        self.outputs = [folder / f"output{n}.npy" for n in range(program["outputs"])]
        for recipe, path in zip(case["inputs"], self.inputs):
            arrays.make_input(recipe).save(path)
        self.flags = [f"--function={program['function']}"]
        self.flags += [f"--input={path}" for path in self.inputs]
        self.output_flags = [f"--output={path}" for path in self.outputs]

    def check(self, digests: list[Json]) -> None:
        """Fails unless the files of the outputs agree with `digests`."""
        for number, (path, digest) in enumerate(zip(self.outputs, digests)):
            output = arrays.Array.load(path)
            if fault := arrays.find_fault(output, digest, self.program["tolerance"]):
                raise Failure("wrong", f"case {self.case['name']}, output {number}: {fault}")
