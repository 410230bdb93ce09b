"""The tools, the CPU oracle, and the stages that one case goes through."""

import ctypes
import hashlib
import os
import re
import select
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from kernel import ITEMS, TARGETS

CPU_PASSES = """builtin.module(
    func.func(lower-vector-mask, lower-vector-multi-reduction, scf-forall-to-for,
              affine-expand-index-ops),
    convert-vector-to-scf{full-unroll=true}, memref-expand, expand-strided-metadata,
    lower-affine, convert-complex-to-standard, convert-math-to-funcs, arith-expand,
    convert-vector-to-llvm, convert-scf-to-cf, convert-math-to-llvm, convert-math-to-libm,
    convert-vector-to-llvm, convert-to-llvm, reconcile-unrealized-casts)"""
FINISH = "spirv.module(spirv-lower-abi-attrs,spirv-update-vce)"
MATRIX_CAPABILITY = 0  # implied by Shader
QUIET_CRASHES = dict(os.environ, LLVM_DISABLE_SYMBOLIZATION="1", LLVM_DISABLE_CRASH_REPORT="1")


class HarnessError(Exception):
    """The measurement itself is broken; says nothing about the converter."""


class Failed(Exception):
    def __init__(self, outcome, stage, detail):
        self.result = {"outcome": outcome, "stage": stage, "detail": detail}


def find(name):
    folders = os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin") + os.pathsep
    path = shutil.which(name, path=folders + os.environ.get("PATH", ""))
    if not path:
        raise HarnessError(f"cannot find {name} (see LLVM_BIN, SPIRV_VAL, CXX and PATH)")
    return path


def must(command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True, env=QUIET_CRASHES)
    if done.returncode:
        raise HarnessError(f"{Path(command[0]).name} failed: {done.stderr[:900]}")
    return done.stdout


def first_error(stderr):
    text = stderr.decode(errors="replace")
    found = re.search(r"(?:error|ERROR): (.*(?:\n  %?\w+ = Op.*|\n  Op.*)?)", text)
    lines = [line for line in text.strip().split("\n") if not line.startswith("PLEASE")] or [""]
    return " ".join((found[1] if found else lines[0]).split())[:400]


class Tools:
    def __init__(self, opt, passes, timeout, deduced_version):
        words = shlex.split(opt)
        self.convert = [find(words[0])] + words[1:] + shlex.split(passes)
        self.timeout, self.deduced_version = timeout, deduced_version
        self.opt, self.translate, self.llc = map(find, ("mlir-opt", "mlir-translate", "llc"))
        self.val = find(os.environ.get("SPIRV_VAL", "spirv-val"))
        self.cxx = find(os.environ.get("CXX", "c++"))
        self.version = re.search(r"version (\S+)", must([self.opt, "--version"]))[1]
        base = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
        self.cache = Path(os.environ.get("OPMATRIX_CACHE") or Path(base) / "opmatrix")
        self.cache.mkdir(parents=True, exist_ok=True)
        source = Path(__file__).with_name("vkrun.cpp")
        self.vkrun = self.cached(
            "vkrun",
            source.read_text(),
            lambda out: must([self.cxx, "-std=c++17", "-O1", str(source), "-o", out, "-lvulkan"]),
        )

    def start_runner(self, is_opencl, folder):
        if not is_opencl:
            # vkrun watches its own jobs, so give it time to report one that hangs.
            command = [self.vkrun, "--timeout", str(self.timeout)]
            return Runner(command, None, folder, 2 * self.timeout)
        command = [
            os.environ.get("OPENCL_PYTHON", sys.executable),
            Path(__file__).with_name("clrun.py"),
        ]
        # PoCL's compiler takes nearly all the time, and it caches what it makes.
        env = {"POCL_CACHE_DIR": str(self.cache / "pocl"), "PYOPENCL_NO_CACHE": "1"} | os.environ
        return Runner(command, env, folder, self.timeout)

    def converter(self, target):
        """The command that converts for `target`. Only on Vulkan is 64 bits not the default."""
        if target.index_bits == 32 or target.is_opencl:
            return self.convert
        return [
            word + ("" if "=" in word else "=") + " index-bitwidth=64"
            if word.startswith("--convert-to-spirv")
            else word
            for word in self.convert
        ]

    def cached(self, stem, key, build):
        path = self.cache / f"{stem}-{hashlib.sha256(key.encode()).hexdigest()[:20]}"
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.cache) as scratch:
                build(scratch + "/out")
                os.replace(scratch + "/out", path)
        return str(path)

    def compile_for_cpu(self, kernels):
        """{kernel name: native function}, all from one shared library."""
        text = "".join(k.cpu_text(f"k{n}_") for n, k in enumerate(kernels))

        def build(out):
            lowered = must([self.opt, "--pass-pipeline=" + "".join(CPU_PASSES.split())], text)
            must(
                [self.llc, "-O0", "-relocation-model=pic", "-filetype=obj", "-o", out + ".o"],
                must([self.translate, "--mlir-to-llvmir"], lowered),
            )
            lib = Path(self.opt).resolve().parent.parent / "lib"
            must(
                [
                    self.cxx,
                    "-shared",
                    out + ".o",
                    "-o",
                    out,
                    f"-L{lib}",
                    f"-Wl,-rpath,{lib}",
                    "-Wl,-z,defs",
                    "-lmlir_c_runner_utils",
                    "-lmlir_float16_utils",
                    "-lm",
                ]
            )

        try:
            library = ctypes.CDLL(self.cached("oracle", self.version + CPU_PASSES + text, build))
        except HarnessError as error:
            if len(kernels) == 1:
                return {kernels[0].name: error}
            half = len(kernels) // 2
            return self.compile_for_cpu(kernels[:half]) | self.compile_for_cpu(kernels[half:])
        return {k.name: library[f"k{n}_main"] for n, k in enumerate(kernels)}


def run_on_cpu(function, kernel, data):
    if isinstance(function, HarnessError):
        raise HarnessError(f"no CPU oracle for {kernel.name}: {function}")
    blocks, starts, arguments = [], [], []
    for buffer, content in zip(kernel.buffers, data):
        blocks.append(ctypes.create_string_buffer(len(content) + 64))
        starts.append(-ctypes.addressof(blocks[-1]) // 64 * -64)
        ctypes.memmove(starts[-1], content, len(content))
        strides = [1] * len(buffer.shape)
        for n in range(len(strides) - 1, 0, -1):
            strides[n - 1] = strides[n] * buffer.shape[n]
        arguments += map(ctypes.c_int64, [starts[-1], starts[-1], 0, *buffer.shape, *strides])
    for item in range(ITEMS):
        function(ctypes.c_int64(item), *arguments)
    return [ctypes.string_at(start, len(content)) for start, content in zip(starts, data)]


def spirv_module(text):
    found = re.findall(r"^(( *)spirv\.module .*?^\2\})", text, re.S | re.M)
    if len(found) != 1:
        raise Failed(
            "invalid-spirv" if found else "refused",
            "convert",
            f"exit status 0, but {len(found)} spirv.module ops in the output",
        )
    return found[0][0]


def outside_target(binary, target):
    """What the module declares and the target lacks."""
    words = struct.unpack(f"<{len(binary) // 4}I", binary)
    extra = []
    if (words[1] >> 8 & 255) > target.version:
        extra.append(f"version 1.{words[1] >> 8 & 255}")
    at = 5
    while at < len(words):
        opcode, length = words[at] & 0xFFFF, max(1, words[at] >> 16)
        if opcode == 17 and words[at + 1] not in (MATRIX_CAPABILITY, *target.capabilities.values()):
            extra.append(f"capability {words[at + 1]}")
        elif opcode == 10:
            name = binary[4 * at + 4 : 4 * (at + length)].split(b"\0")[0].decode()
            if name not in target.extensions:
                extra.append(name)
        at += length
    return extra


class Runner:
    """A process that runs modules on a device: vkrun or clrun.py. It serves many cases, because
    starting a driver takes longer than most of them. After a crash or a hang it starts again."""

    def __init__(self, command, env, folder, timeout):
        self.command, self.env, self.folder, self.timeout = command, env, folder, timeout
        self.process = None
        status, self.device = self.ask("info")
        if status != "ok":
            raise HarnessError(f"no usable device for {command}: {status} {self.device}")

    def close(self):
        if self.process:
            self.process.communicate()

    def ask(self, job):
        self.process = self.process or subprocess.Popen(
            self.command,
            cwd=self.folder,
            env=self.env,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        print(job, file=self.process.stdin, flush=True)
        is_ready = select.select([self.process.stdout], [], [], self.timeout)[0]
        if is_ready and (answer := self.process.stdout.readline()):
            status, _, rest = answer.strip().partition(" ")
            return status, rest
        process, self.process = self.process, None
        process.kill()
        process.communicate()
        if is_ready:
            return "crash", f"status {process.returncode}"
        return "timeout", f"over {self.timeout} s"


class Lane:
    """One scratch folder, and a runner for each API; runs one case at a time."""

    def __init__(self, tools, targets=("full",)):
        self.tools = tools
        self.scratch = tempfile.TemporaryDirectory(prefix="opmatrix")
        self.folder = Path(self.scratch.name)
        self.runners = {
            is_opencl: tools.start_runner(is_opencl, self.folder)
            for is_opencl in sorted({TARGETS[target].is_opencl for target in targets})
        }
        self.device = "; ".join(runner.device for runner in self.runners.values())

    def close(self):
        for runner in self.runners.values():
            runner.close()
        self.scratch.cleanup()

    def ask(self, job, is_opencl=False):
        return self.runners[is_opencl].ask(job)

    def step(self, stage, command, content, on_error, on_signal):
        try:
            done = subprocess.run(
                command,
                input=content,
                capture_output=True,
                timeout=self.tools.timeout,
                env=QUIET_CRASHES,
            )
        except subprocess.TimeoutExpired:
            raise Failed("timeout", stage, f"over {self.tools.timeout} s") from None
        if done.returncode < 0 or done.returncode > 125:
            raise Failed(on_signal, stage, f"status {done.returncode}: {first_error(done.stderr)}")
        if done.returncode:
            raise Failed(on_error, stage, first_error(done.stderr + done.stdout))
        return done.stdout

    def build(self, kernel, target):
        tools, bad = self.tools, "invalid-spirv"
        text = self.step(
            "convert",
            tools.converter(TARGETS[target]),
            kernel.device_text(target).encode(),
            "refused",
            "crash",
        )
        module = spirv_module(text.decode())
        if "spirv.EntryPoint" not in module or " requires " not in module.split("\n")[0]:
            module = self.finish_with_stock_passes(text, TARGETS[target].version)
        if "spirv.tospirv.Instruction" in module:  # which upstream's serializer refuses
            with tempfile.TemporaryDirectory() as folder:
                serialize = [find("tospirv-serialize"), "--no-validate", "-o", folder]
                self.step("serialize", serialize, text, bad, bad)
                return next(Path(folder).glob("*.spv")).read_bytes()
        serialize = [tools.translate, "--no-implicit-module", "--serialize-spirv"]
        return self.step("serialize", serialize, module.encode(), bad, bad)

    def finish_with_stock_passes(self, text, version):
        pipeline = f"--pass-pipeline=builtin.module({FINISH},gpu.module({FINISH}))"
        command = [self.tools.opt, pipeline, "--mlir-print-local-scope"]
        text = self.step("finish", command, text, "invalid-spirv", "invalid-spirv")
        module = spirv_module(text.decode())
        if version < 4 or self.tools.deduced_version:
            return module
        # spirv-lower-abi-attrs writes the entry point for the target's version, then
        # spirv-update-vce lowers the version below 1.4, where that form is invalid.
        return re.sub(r"(requires #spirv\.vce<v1\.)[0-3]", rf"\g<1>{version}", module, count=1)

    def validate(self, binary, target):
        self.step(
            "validate",
            [self.tools.val, "--target-env", target.env, "-"],
            binary,
            "invalid-spirv",
            "invalid-spirv",
        )
        extra = outside_target(binary, target)
        if extra:
            raise Failed("invalid-spirv", "capabilities", "not in the target: " + ", ".join(extra))

    def execute(self, kernel, target, binary, values, data, expected):
        (self.folder / "module.spv").write_bytes(binary)
        for n, content in enumerate(data):
            (self.folder / f"in{n}").write_bytes(content)
        pairs = [f"in{n}:out{n}" for n in range(len(data))]
        is_opencl = TARGETS[target].is_opencl
        # An OpenCL kernel cannot ask for the length of a buffer, and takes a layout buffer.
        if is_opencl and (sizes := [port.count for port in kernel.ins if port.dynamic]):
            (self.folder / "sizes").write_bytes(struct.pack(f"<{len(sizes)}q", *sizes))
            pairs.append("sizes:sizes")
        status, rest = self.ask(
            " ".join(["module.spv", "main", *map(str, kernel.groups), *pairs]), is_opencl
        )
        if status != "ok":
            raise Failed("timeout" if status == "timeout" else "crash", "run", f"{status} {rest}")
        got = [(self.folder / f"out{n}").read_bytes() for n in range(len(data))]
        difference = kernel.difference(values, got, expected)
        if difference:
            raise Failed("wrong-result", "compare", difference)

    def judge(self, kernel, target, reference, run_invalid):
        """`reference()` gives (operand values, bytes before, bytes expected). Without it,
        the case is only validated."""
        try:
            binary = self.build(kernel, target)
            try:
                self.validate(binary, TARGETS[target])
            except Failed as invalid:
                if run_invalid and reference:
                    try:
                        self.execute(kernel, target, binary, *reference())
                        invalid.result["if_run"] = {"outcome": "right"}
                    except Failed as behind:
                        invalid.result["if_run"] = behind.result
                raise invalid
            if not reference:
                return {"outcome": "not-run"}
            self.execute(kernel, target, binary, *reference())
        except Failed as failure:
            return failure.result
        return {"outcome": "right"}
