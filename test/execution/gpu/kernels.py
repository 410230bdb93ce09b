"""Compiles a program for one of AMD's chips, and measures each launch that a call would make."""

import dataclasses
import json
import math
import os
import pathlib
import re
import subprocess

import cache_lines
import kernel_source
import spec
import subgroups
from launches import Launch, find_launches
from machine_code import MachineCode
from spirv_module import Module

ROOT = pathlib.Path(__file__).resolve().parents[3]


@dataclasses.dataclass(frozen=True)
class Chip:
    """What RADV does not tell without the hardware."""

    name: str  # As RADV_FORCE_FAMILY takes it.
    compute_units: int
    simds_per_unit: int
    cache_line: int  # In bytes, in the cache nearest to the compute unit.
    has_dot_products: bool = False
    has_matrices: bool = False


CHIPS = {
    chip.name: chip
    for chip in [
        # Radeon RX 6900 XT, RX 7900 XTX and RX 580.
        Chip("navi21", 80, 2, 128, has_dot_products=True),
        Chip("navi31", 96, 2, 128, has_dot_products=True, has_matrices=True),
        Chip("polaris10", 36, 4, 64),
    ]
}


@dataclasses.dataclass
class Kernel:
    """One launch of a kernel, and what was measured of it."""

    name: str
    strategy: str
    source: kernel_source.KernelSource
    launch: Launch
    invocations: int  # In a workgroup.
    subgroup_size: int
    statistics: dict[str, int]  # By RADV's names.
    code: MachineCode
    arrays: dict[tuple[int, bool], cache_lines.Lines]
    bytes_per_subgroup: float
    barriers: int  # That a workgroup passes.

    @property
    def workgroups(self):
        return math.prod(self.launch.counts)

    @property
    def subgroups(self):
        return self.workgroups * math.ceil(self.invocations / self.subgroup_size)


class ToolFailed(Exception):
    pass


def call(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        errors = [line for line in done.stderr.splitlines() if "error" in line]
        name = pathlib.Path(command[0]).name
        raise ToolFailed(f"{name} ended with status {done.returncode}: " + "\n".join(errors))
    return done


def fetch_driver():
    """The manifest of RADV."""
    return os.environ.get("TOSPIRV_RADV") or call(ROOT / "scripts/fetch-radv").stdout.strip()


def get_environment(driver, chip):
    """The environment in which the only device is a `chip` with no hardware."""
    # A layer may change the kernels, for instance to check their bounds.
    env = {name: value for name, value in os.environ.items() if not name.startswith("VK_")}
    return env | {
        "VK_DRIVER_FILES": driver,
        "RADV_FORCE_FAMILY": chip.name,
        "MESA_SHADER_CACHE_DISABLE": "true",
        "NODEVICE_SELECT": "1",
    }


def read_shapes(program, function):
    """The shapes of the arguments: the static ones, or else those of the program's first case."""
    shapes = [argument["shape"] for argument in function.get("arguments", [])]
    if not any(None in shape for shape in shapes):
        return shapes
    inputs = program.cases[0].inputs
    return [[int(n) for n in re.findall(r"(\d+)x", each.split()[0])] for each in inputs]


def measure(kernel, executable, module, launch, source, chip):
    subgroup_size = executable["subgroup_size"]
    events = subgroups.trace(module, launch, kernel["workgroup_size"], subgroup_size)
    arrays = cache_lines.measure(events, chip.cache_line)
    code = MachineCode(executable["disassembly"])
    passed = sum(event.weight.max() for event in events if isinstance(event, subgroups.Barrier))
    return Kernel(
        name=kernel["name"],
        strategy=kernel.get("strategy", "").removeprefix("#tospirv.strategy"),
        source=source,
        launch=launch,
        invocations=math.prod(kernel["workgroup_size"]),
        subgroup_size=subgroup_size,
        statistics=executable["statistics"],
        code=code,
        arrays=arrays,
        bytes_per_subgroup=cache_lines.count_bytes(events, arrays),
        # The driver removes the barriers of a workgroup that is one subgroup.
        barriers=round(passed) if code.total["barrier"] else 0,
    )


class Compiler:
    """Our compiler and RADV's, for one chip. `tools` has ours, and `folder` gets the bundles."""

    def __init__(self, tools, driver, chip, folder):
        self.tools, self.chip, self.folder = tools, chip, folder / chip.name
        self.env = get_environment(driver, chip)
        self.folder.mkdir(parents=True, exist_ok=True)
        target = json.loads(call(tools / "tospirv-run", "--dump-target", env=self.env).stdout)
        self.target = self.folder / "target.json"
        self.target.write_text(json.dumps(target | {"compute_units": chip.compute_units}))

    def measure(self, path, flags=()):
        """Returns a `Kernel` for each distinct launch of the program at `path`."""
        program, bundle = spec.load(path), self.folder / path.stem
        flags = [*flags, *kernel_source.COMPILER_FLAGS, f"--function={program.function}"]
        dump = call(
            self.tools / "tospirv-compile", path, "-o", bundle, f"--target={self.target}", *flags
        )
        sources = kernel_source.read_kernels(dump.stderr, self.chip.cache_line)
        run = [self.tools / "tospirv-run", bundle, "--kernel-stats=json", "--disassemble"]
        reports = json.loads(call(*run, env=self.env).stdout)["kernels"]

        (variant,) = json.loads((bundle / "manifest.json").read_text())["variants"]
        (function,) = variant["functions"]
        kernels = []
        for launch in find_launches(variant, function, read_shapes(program, function)):
            kernel = variant["kernels"][launch.kernel]
            (executable,) = reports[launch.kernel]["executables"]
            binary = bundle / kernel["file"]
            binary.with_suffix(".s").write_text(executable["disassembly"])
            source = sources[kernel["name"]]
            kernels.append(measure(kernel, executable, Module(binary), launch, source, self.chip))
        return kernels
