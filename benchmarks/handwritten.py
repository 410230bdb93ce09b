"""Runs the kernels in baselines/ through our runtime, from a manifest written here."""

import abc
import json
import math
import pathlib
from typing import Any

import numpy as np

import spec
import workloads
from contenders import Failure, Finished, Ours, execute

SOURCES = pathlib.Path(__file__).with_name("baselines")


class Baseline(Ours):
    """One launch, on f32 arguments, that writes one result."""

    @abc.abstractmethod
    def plan(self) -> tuple[dict[str, Any], list[int], list[int]]:
        """Returns the kernel's manifest fields, workgroup counts and push constants."""

    def shapes(self) -> list[list[int]]:
        paths = self.data.inputs + self.data.expected
        return [list(np.load(path, mmap_mode="r").shape) for path in paths]

    def build(self) -> Finished:
        fields, counts, push_constants = self.plan()
        *arguments, result = self.shapes()
        steps: list[dict[str, Any]] = []

        def add_step(op: str, **fields: Any) -> int:
            value = len(arguments) + len(steps)
            steps.append({"op": op, "results": [value], **fields})
            return value

        def integers(values: list[int]) -> list[int]:
            return [add_step("integer", value=value) for value in values]

        inputs = list(range(len(arguments)))
        output = add_step("alloc", operands=integers(result), element_size=4)
        operands = [*integers(counts), *inputs, output, *integers(push_constants)]
        steps.append({"op": "launch", "operands": operands, "index": 0})
        kernel = {
            "name": self.workload.baseline,
            "file": "kernel.spv",
            "entry_point": "main",
            "spirv_version": "1.3",
            "extensions": [],
            "workgroup_memory": 0,
            "bindings": [{"access": "read"}] * len(inputs) + [{"access": "write"}],
            "push_constants": ["i32"] * len(push_constants),
            **fields,
        }
        function = {
            "name": self.workload.function,
            "arguments": [{"type": "f32", "shape": shape} for shape in arguments],
            "results": [{"type": "f32", "shape": result}],
            "body": {"arguments": inputs, "steps": steps, "results": [output]},
        }
        target = json.loads(self.setup.target_file.read_text())
        variant = {"target": target, "kernels": [kernel], "functions": [function]}
        manifest = {"format_version": 1, "constants": [], "variants": [variant]}
        self.bundle.mkdir(exist_ok=True)
        (self.bundle / "manifest.json").write_text(json.dumps(manifest))
        source, binary = SOURCES / f"{self.workload.baseline}.comp", self.bundle / "kernel.spv"
        return execute("glslangValidator", "-V", "--target-env", "vulkan1.1", source, "-o", binary)


class Matmul(Baseline):
    def plan(self) -> tuple[dict[str, Any], list[int], list[int]]:
        (m, k), (_, n), _ = self.shapes()
        if m % 64 or n % 32 or k % 4:
            raise Failure("the hand-written matmul needs multiples of 64 x 4 and 4 x 32")
        fields = {
            "capabilities": ["Shader", "GroupNonUniform", "GroupNonUniformShuffle"],
            "workgroup_size": [8, 1, 1],
        }
        return fields, [n // 32, m // 64, 1], [m, n, k]


class Copy(Baseline):
    """Moves as many bytes as the workload does, to the nearest workgroup."""

    FLOATS_PER_WORKGROUP = 1024

    def plan(self) -> tuple[dict[str, Any], list[int], list[int]]:
        groups = round(self.workload.bytes_moved / 2 / 4 / self.FLOATS_PER_WORKGROUP)
        rows = max(1, math.ceil(groups / 65535))
        columns = max(1, groups // rows)
        array = np.random.default_rng(0).random(rows * columns * self.FLOATS_PER_WORKGROUP, "f4")
        files = workloads.save(self.work, "input", [array])
        self.data = workloads.Data(files, files, spec.Tolerance(exact=True))
        return {"capabilities": ["Shader"], "workgroup_size": [256, 1, 1]}, [columns, rows, 1], []


BASELINES: dict[str, type[Baseline]] = {"copy": Copy, "matmul_f32": Matmul}
