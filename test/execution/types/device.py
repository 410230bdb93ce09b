"""Runs an elementwise kernel on Vulkan, with the op matrix's tools.

Neighboring elements belong to different invocations, so narrow ones share words.
"""

import pathlib
import shutil
import sys

import numpy as np

sys.path.insert(0, str(pathlib.Path(__file__).parents[1] / "opmatrix"))

import kernel
import stages
import values as values

WORKGROUP = 64


def _subset(name, *capabilities):
    full = kernel.TARGETS["full"]
    chosen = {key: full.capabilities[key] for key in ("Shader", *capabilities)}
    kernel.TARGETS[name] = kernel.Target(name, full.env, full.version, chosen, full.extensions)


# Between `minimal` and `full`: each capability can come without its neighbors.
_subset("no-storage", "Int8", "Int16", "Int64", "Float16")
_subset("floats-only", "Float16", "Float64")
_subset(
    "no-floats",
    "Int64",
    "Int64Atomics",
    "GroupNonUniform",
    "GroupNonUniformBallot",
    "GroupNonUniformShuffle",
)
_subset("shorts-only", "Int16", "StorageBuffer16BitAccess")

_tools = stages.Tools(
    "tospirv-opt", "--convert-to-spirv=convert-gpu-modules=true --finish-spirv", 60, False
)
_lane = stages.Lane(_tools)
_failures = []


def use_least_accurate_device():
    """Makes later runs imitate the errors that Vulkan allows f32 instructions."""
    _tools.convert = [sys.executable, str(pathlib.Path(__file__).with_name("least_accurate.py"))]


def load_plugins(*names):
    """Makes later runs load plugins of the build, and verify after each phase."""
    build = pathlib.Path(shutil.which("tospirv-opt")).parents[1]
    _tools.convert[1:2] = [
        *(f"--load-dialect-plugin={build}/lib/{name}.so" for name in names),
        "--convert-to-spirv=convert-gpu-modules=true verify-phases=true",
    ]


class _Source:
    def __init__(self, text):
        self.text = text

    def device_text(self, target):
        return self.text.replace("TARGET", kernel.TARGETS[target].attribute())


def run(target, arguments, body, buffers, count, top="", end="", job=None):
    """Runs `body` with %i from 0 to `count` - 1, and returns what `buffers` then hold.

    They are storage buffers, unless `job` gives vkrun other arguments. In those, buffer n is
    read from the file in<n> and written to out<n>.
    """
    assert count % WORKGROUP == 0
    text = f"""
    module attributes {{gpu.container_module, spirv.target_env = TARGET}} {{
    gpu.module @kernels {{
      {top}
      gpu.func @main({arguments}) kernel attributes {{
          spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [{WORKGROUP}, 1, 1]>}} {{
        %i = gpu.global_id x
        {body}
        gpu.return
      }}
    }}
    }}{end}"""
    return _launch(target, text, "main", buffers, count // WORKGROUP, job)


def run_outlined(target, function, buffers):
    """Outlines the `gpu.launch` in `function`, which is @main, and runs one workgroup of it."""
    attribute = kernel.TARGETS[target].attribute()
    text = f"module attributes {{spirv.target_env = {attribute}}} {{ {function} }}"
    outlined = stages.must([_tools.opt, "--gpu-kernel-outlining"], text)
    return _launch(target, outlined, "main_kernel", buffers, 1)


def _launch(target, text, entry, buffers, workgroups, job=None):
    try:
        binary = _lane.build(_Source(text), target)
        _lane.validate(binary, kernel.TARGETS[target])
    except stages.Failed as failure:
        sys.exit(f"{target}: {failure.result}")
    (_lane.folder / "module.spv").write_bytes(binary)
    for n, buffer in enumerate(buffers):
        for name in f"in{n}", f"out{n}":
            (_lane.folder / name).write_bytes(buffer.tobytes() + bytes(-buffer.nbytes % 4))
    files = job or " ".join(f"in{n}:out{n}" for n in range(len(buffers)))
    status, detail = _lane.ask(f"module.spv {entry} {workgroups} 1 1 {files}")
    if status != "ok":
        sys.exit(f"{target}: {status} {detail}\n{text}")
    return [
        np.fromfile(_lane.folder / f"out{n}", buffer.dtype, buffer.size).reshape(buffer.shape)
        for n, buffer in enumerate(buffers)
    ]


def evaluate(target, inputs, result_type, dtype, programs):
    """Returns a row for each program: lines that compute %r from the inputs.

    `inputs` maps a name to its MLIR type and its values. A name that starts with
    an underscore is local to its program.
    """
    count = len(next(iter(inputs.values()))[1])
    padded = -(-count // WORKGROUP) * WORKGROUP
    out = f"memref<{len(programs)}x{padded}x{result_type}>"
    arguments, lines = [], []
    for name, (element, _) in inputs.items():
        arguments.append(f"%in_{name}: memref<{padded}x{element}>")
        lines.append(f"%{name} = memref.load %in_{name}[%i] : memref<{padded}x{element}>")
    for n, program in enumerate(programs):
        lines += [
            program.replace("%r", f"%r{n}").replace("%_", f"%t{n}"),
            f"%row{n} = arith.constant {n} : index",
            f"memref.store %r{n}, %out[%row{n}, %i] : {out}",
        ]
    buffers = [np.resize(column, padded) for _, column in inputs.values()]
    buffers.append(np.full((len(programs), padded), 0x5A).astype(dtype))
    signature = ", ".join([*arguments, f"%out: {out}"])
    return run(target, signature, "\n".join(lines), buffers, padded)[-1][:, :count]


def expect(what, good, got, want, *inputs):
    """Reports the first element for which `good` is false."""
    bad = np.flatnonzero(~np.ravel(good))
    if len(bad):
        *given, have, need = (np.ravel(column)[bad[0]] for column in (*inputs, got, want))
        print(f"{what}: {len(bad)} wrong; {given} gives {have!r}, expected {need!r}")
        _failures.append(what)


def expect_equal(what, got, want, *inputs):
    expect(what, got == np.asarray(want, got.dtype), got, want, *inputs)


def finish():
    _lane.close()
    sys.exit(1 if _failures else 0)
