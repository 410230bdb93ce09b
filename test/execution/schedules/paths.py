"""Applies a schedule with stock mlir-opt, and takes the result to the device in two ways."""

import dataclasses
import os
import pathlib
import random
import re
import subprocess

import numpy as np

import vkrun
from host import Host, StrayWrite
from problems import to_numbers, to_storage
from races import find_race

MLIR_OPT = pathlib.Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"), "mlir-opt")
MINIMAL = "v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]"
NATIVE = (
    "v1.6, [Shader, Float16, Float64, Int8, Int16, Int64, StorageBuffer8BitAccess, "
    "StorageBuffer16BitAccess{}], [SPV_KHR_storage_buffer_storage_class, SPV_KHR_8bit_storage, "
    "SPV_KHR_16bit_storage{}]"
)
WITH_MATRICES = NATIVE.format(
    ", CooperativeMatrixKHR, VulkanMemoryModel",
    ", SPV_KHR_cooperative_matrix, SPV_KHR_vulkan_memory_model",
)


class Failure(Exception):
    def __init__(self, outcome, reason):
        self.outcome, self.reason = outcome, reason


def run_tool(*command, folder, timeout):
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            timeout=timeout,
            env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
        )
    except subprocess.TimeoutExpired:
        raise Failure("hang", f"{command[0]} took over {timeout} s") from None
    if done.returncode == 0:
        return done.stdout
    message = re.search(r"error: .*|Assertion .*|$", done.stderr + done.stdout)[0][:300]
    if done.returncode == 1:
        raise Failure("refused", message)
    raise Failure("crash", f"status {done.returncode} from {command[0]}: {message}")


@dataclasses.dataclass
class Trial:
    """The files of one schedule, in a folder. Each method raises a Failure if it finds one."""

    schedule: object
    folder: pathlib.Path
    timeout: float

    def tool(self, *command):
        return run_tool(*command, folder=self.folder, timeout=self.timeout)

    def mlir_opt(self, *arguments):
        return self.tool(
            MLIR_OPT, *arguments, "--mlir-print-local-scope", "--mlir-disable-threading"
        )

    def apply(self):
        """Writes launch.mlir and outlined.mlir, and early.mlir if the schedule has a stop."""
        schedule = self.schedule
        (self.folder / "early.mlir").unlink(missing_ok=True)
        (self.folder / "problem.mlir").write_text(schedule.source)
        (self.folder / "script.mlir").write_text(schedule.script.to_mlir())
        library = "--transform-preload-library=transform-library-paths=script.mlir"
        printed = self.mlir_opt("problem.mlir", library, "--transform-interpreter")
        for name, text in re.findall(r"IR printer: (\w+) .*?\n(.*?\n}\n)", printed, re.S):
            (self.folder / f"{name}.mlir").write_text(text)
        if line := find_race((self.folder / "unmapped.mlir").read_text()):
            raise Failure("racy", f"threads would race in: {line[:200]}")
        if (self.folder / "early.mlir").exists():
            # Stock MLIR can make an affine map that it cannot read back.
            self.mlir_opt("early.mlir")

        passes = ["gpu-launch-sink-index-computations"] * ("constants sunk" in schedule.traits)
        # The last pass is for our host. It leaves the kernels alone, since they are no func.func.
        passes += ["gpu-kernel-outlining", "func.func(lower-affine)"]
        outlined = self.mlir_opt(
            "launch.mlir", f"-pass-pipeline=builtin.module({','.join(passes)})"
        )
        if "cooperative matrices" in schedule.traits:
            triple = WITH_MATRICES
        else:
            triple = MINIMAL if "minimal target" in schedule.traits else NATIVE.format("", "")
        target = f"#spirv.target_env<#spirv.vce<{triple}>, #spirv.resource_limits<>>"
        mark = "gpu.container_module"
        outlined = outlined.replace(mark, f"{mark}, spirv.target_env = {target}")
        (self.folder / "outlined.mlir").write_text(outlined)
        try:
            Host(None, {}).call(outlined, self.inputs(), random.Random(0))
        except NotImplementedError as error:
            # Hoisting can move any pure op out of the launch.
            raise Failure("refused", str(error)) from None

    def inputs(self):
        problem = self.schedule.problem
        return [to_storage(*each) for each in zip(problem.inputs, self.elements())]

    def elements(self):
        return [each.element for each in self.schedule.problem.arguments]

    def compare(self, result, arguments=()):
        """`arguments` has the final contents of those that the program could write."""
        problem, element = self.schedule.problem, self.elements()[-1]
        got, expected = (
            to_numbers(x, element) for x in (result, to_storage(problem.expected, element))
        )
        if got.shape != expected.shape:
            raise Failure("wrong", f"the result has the shape {got.shape}, not {expected.shape}")
        wrong = np.argwhere(~np.isclose(got, expected, rtol=problem.tolerance, atol=0))
        if len(wrong):
            at = tuple(wrong[0])
            reason = f"{got[at]} for {expected[at]} at {at}; {len(wrong)} of {got.size} differ"
            raise Failure("wrong", reason)
        for n, (before, after) in enumerate(zip(self.inputs()[:-1], arguments)):
            if before.tobytes() != after.tobytes():
                raise Failure("wrong", f"the input {n} was changed")

    def through_compiler(self, name):
        head = re.search(r"@main.*", (self.folder / f"{name}.mlir").read_text())[0]
        inputs = self.inputs()
        results, mutable = "->" in head, len(inputs) * ("memref" in head)
        flags = ["--target=vulkan-minimal"] * ("minimal target" in self.schedule.traits)
        for n, contents in enumerate(inputs):
            np.save(self.folder / f"input{n}.npy", contents)
            flags.append(f"--input=input{n}.npy")
        names = [f"output{n}.npy" for n in range(results + mutable)]
        self.tool("tospirv-run", f"{name}.mlir", *flags, *(f"--output={each}" for each in names))
        outputs = [np.load(self.folder / each) for each in names]
        if results:
            self.compare(outputs[0])
        if mutable:
            self.compare(outputs[-1], outputs[results:])

    def convert(self):
        """Returns the SPIR-V of each gpu.module."""
        passes = "--convert-to-spirv=convert-gpu-modules=true", "--finish-spirv"
        self.tool("tospirv-opt", "outlined.mlir", *passes, "-o", "converted.mlir")
        self.tool("tospirv-serialize", "converted.mlir", "-o", "spv")
        return {path.stem: path.read_bytes() for path in self.folder.glob("spv/*.spv")}

    def through_passes(self, runner):
        program = (self.folder / "outlined.mlir").read_text()
        try:
            host = Host(runner, self.convert())
            arguments = host.call(program, self.inputs(), random.Random(program))
        except vkrun.RunFailed as error:
            raise Failure("crash", f"the driver's answer is: {error}") from None
        except StrayWrite as error:
            raise Failure("wrong", str(error)) from None
        self.compare(arguments[-1], arguments)
