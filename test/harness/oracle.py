"""Reference results from the CPU, using only stock MLIR and LLVM tools.

A program is lowered to plain loops, in source order, and built as a shared
object. call_reference.py then calls it, in a child process.
"""

import dataclasses
import functools
import hashlib
import json
import os
import pathlib
import pickle
import re
import shutil
import subprocess
import sys
import tempfile

import numpy as np

from spec import DTYPES, Array, BrokenProgram

LLVM_BIN = pathlib.Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))
# An installation of MLIR need not have a clang.
CLANG = shutil.which("clang", path=LLVM_BIN) or "clang-22"
CALLER = pathlib.Path(__file__).resolve().with_name("call_reference.py")
ENTRY = "oracle_entry"
TIMEOUT_SECONDS = 120

# These ops have no lowering to loops that is reachable from a pass.
DECOMPOSE = """
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root
      : (!transform.any_op) -> !transform.any_op
    %parts = transform.structured.decompose_interface %softmax
      : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.pack">
    %p:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
          !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root
      : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %u:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
          !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
"""

TOSA_PASSES = (
    "--pass-pipeline=builtin.module(func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg,"
    "tosa-to-arith{include-apply-rescale},tosa-to-tensor),canonicalize)"
)

PASSES = [
    # With copy-before-write, MLIR 22.1.8 reads memory that is not its own when it
    # bufferizes a call on tensors, and crashes or hangs at random. Leave no call.
    "--inline=default-pipeline=",
    "--transform-interpreter",
    "--convert-elementwise-to-linalg",
    "--expand-realloc",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " copy-before-write function-boundary-type-conversion=identity-layout-map",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--scf-forall-to-for",
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-complex-to-standard",
    "--convert-math-to-funcs",
    "--convert-math-to-llvm=approximate-log1p=false",
    "--convert-math-to-libm",
    "--arith-expand",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


@dataclasses.dataclass
class Type:
    text: str
    kind: str  # "tensor", "memref" or "scalar"
    shape: list  # None stands for a dynamic size.
    element: str


def parse_types(text):
    types, depth, start = [], 0, 0
    for position, char in enumerate(text + ","):
        depth += (char in "<[(") - (char in ">])")
        if char == "," and depth == 0:
            item, start = text[start:position].strip(), position + 1
            if item:
                types.append(parse_type(item))
    return types


def parse_type(text):
    match = re.match(r"(tensor|memref)<((?:(?:\d+|\?)x)*)(complex<\w+>|\w+)", text)
    kind, sizes, element = match.groups() if match else ("scalar", "", text)
    if element not in DTYPES:
        raise BrokenProgram(f"{text} has no .npy form")
    shape = [None if size == "?" else int(size) for size in sizes.split("x")[:-1]]
    return Type(text, kind, shape, element)


def run(command, text=None, env=None):
    name = pathlib.Path(command[0]).name
    try:
        done = subprocess.run(
            [str(word) for word in command],
            input=text,
            env=env,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise BrokenProgram(f"{name}: {error}") from error
    if done.returncode:
        raise BrokenProgram(f"{name} exited with {done.returncode}: {done.stderr[:600]}")
    return done.stdout


def mlir_opt(text, *flags):
    # A program may state its strategies, which mean nothing here.
    return run([LLVM_BIN / "mlir-opt", "--allow-unregistered-dialect", *flags], text)


def signature(text, function):
    generic = mlir_opt(text, "--mlir-print-op-generic", "--mlir-print-local-scope")
    match = re.search(
        r"function_type = \((.*)\) -> \(?(.*?)\)?, (?:res_attrs = .*, )?"
        rf'sym_name = "{re.escape(function)}"',
        generic,
    )
    if not match:
        raise BrokenProgram(f"no function @{function}")
    return parse_types(match[1]), parse_types(match[2])


def launches_to_loops(text):
    """Runs the threads of each gpu.launch in turn, which rules out barriers."""

    def rewrite(match):
        sizes = [pair.split(" = ") for pair in f"{match[2]}, {match[4]}".split(", ")]
        bounds = ", ".join(bound for _, bound in sizes)
        lines = [f"scf.forall ({match[1]}, {match[3]}) in ({bounds}) {{"]
        lines += [
            f"{name} = affine.apply affine_map<()[s] -> (s)>()[{bound}]" for name, bound in sizes
        ]
        return "\n".join(lines)

    if "gpu.barrier" in text:
        raise BrokenProgram("the CPU reference cannot run gpu.barrier")
    launch = r"gpu\.launch blocks\((.*?)\) in \((.*?)\) threads\((.*?)\) in \((.*?)\) \{"
    return re.sub(launch, rewrite, text).replace("gpu.terminator", "")


def add_entry(text, function, arguments, results):
    """Adds a caller of `function` that passes scalars as 0-d tensors."""

    def boxed(type_):
        return f"tensor<{type_.text}>" if type_.kind == "scalar" else type_.text

    body, operands, returned = [], [], []
    for i, type_ in enumerate(arguments):
        if type_.kind == "scalar":
            body.append(f"%s{i} = tensor.extract %a{i}[] : {boxed(type_)}")
        operands.append(f"%s{i}" if type_.kind == "scalar" else f"%a{i}")
    body.append(
        (f"%r:{len(results)} = " if results else "")
        + f"func.call @{function}({', '.join(operands)})"
        + f" : ({', '.join(t.text for t in arguments)})"
        + f" -> ({', '.join(t.text for t in results)})"
    )
    for i, type_ in enumerate(results):
        if type_.kind == "scalar":
            body.append(f"%b{i} = tensor.from_elements %r#{i} : {boxed(type_)}")
        returned.append(f"%b{i}" if type_.kind == "scalar" else f"%r#{i}")
    result_types = ", ".join(map(boxed, results))
    body.append(f"return {', '.join(returned)} : {result_types}" if results else "return")
    parameters = ", ".join(f"%a{i}: {boxed(t)}" for i, t in enumerate(arguments))
    entry = (
        f"func.func @{ENTRY}({parameters}) -> ({result_types})"
        " attributes {llvm.emit_c_interface} {\n" + "\n".join(body) + "\n}\n"
    )
    module_end = re.search(r"^\}$", text, re.M).start()
    return text[:module_end] + entry + text[module_end:]


def to_llvm_ir(text, function, arguments, results, work):
    text = add_entry(mlir_opt(text), function, arguments, results)
    # Other functions may hold what the reference cannot run.
    text = launches_to_loops(mlir_opt(text, f"--symbol-privatize=exclude={ENTRY}", "--symbol-dce"))
    if "tosa." in text:
        text = mlir_opt(text, TOSA_PASSES)
    # Bufferization stops at a cast between integers with a sign and without. Only TOSA reads signs.
    text, signs = re.subn(r"(?<=[\sx<(])[su](i\d+)\b", r"\1", text)
    if signs:
        text = mlir_opt(text, "--reconcile-unrealized-casts")
    script = work / "decompose.mlir"
    script.write_text(DECOMPOSE)
    text = mlir_opt(text, f"--transform-preload-library=transform-library-paths={script}", *PASSES)
    return run([LLVM_BIN / "mlir-translate", "--mlir-to-llvmir"], text)


@functools.cache
def toolchain_id():
    sources = pathlib.Path(__file__).read_bytes() + CALLER.read_bytes()
    return mlir_opt("", "--version").encode() + sources


def cache_root():
    if "TOSPIRV_CHECK_CACHE" in os.environ:
        return pathlib.Path(os.environ["TOSPIRV_CHECK_CACHE"]).resolve()
    base = os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache"
    return pathlib.Path(base) / "tospirv-check"


class Oracle:
    """One compiled function. Call it with arrays to get the reference outputs."""

    def __init__(self, text: str, function: str = "main") -> None:
        key = hashlib.sha256(toolchain_id() + f"{function}\0{text}".encode()).hexdigest()
        self.directory = cache_root() / key[:32]
        if not (self.directory / "signature.json").exists():
            self._build(text, function)
        self.arguments, self.results = read_signature(self.directory)
        self.num_outputs = len(self.results) + sum(t.kind == "memref" for t in self.arguments)

    def _build(self, text, function):
        arguments, results = signature(text, function)
        self.directory.mkdir(parents=True, exist_ok=True)
        libraries = LLVM_BIN.resolve().parent / "lib"
        with tempfile.TemporaryDirectory(dir=self.directory) as name:
            work = pathlib.Path(name)
            run(
                [
                    CLANG,
                    "-O2",
                    "-shared",
                    "-fPIC",
                    "-w",
                    "-x",
                    "ir",
                    "-",
                    "-o",
                    work / "program.so",
                    f"-L{libraries}",
                    f"-Wl,-rpath,{libraries}",
                    "-Wl,-Bsymbolic",
                    "-lmlir_c_runner_utils",
                    "-lm",
                ],
                to_llvm_ir(text, function, arguments, results, work),
            )
            (work / "signature.json").write_text(
                json.dumps([[t.text for t in arguments], [t.text for t in results]])
            )
            for file in ("program.so", "signature.json"):
                os.replace(work / file, self.directory / file)

    def __call__(self, inputs: list[Array], heap_fill: int = 0x3A) -> list[Array]:
        """Returns the results, then the final contents of each memref argument.

        With glibc, `heap_fill` picks the bytes that fresh allocations hold.
        """
        self._check_inputs(inputs)
        digest = hashlib.sha256(str(heap_fill).encode())
        for array in inputs:
            digest.update(f"{array.dtype}{array.shape}".encode() + array.tobytes())
        cached = self.directory / f"{digest.hexdigest()[:32]}.npz"
        if not cached.exists():
            with tempfile.TemporaryDirectory(dir=self.directory) as name:
                work = pathlib.Path(name)
                np.savez(work / "out.npz", *self._call(inputs, heap_fill, work))
                os.replace(work / "out.npz", cached)
        return load_arrays(cached)

    def _call(self, inputs, heap_fill, work):
        dtypes = [np.dtype(DTYPES[type_.element]) for type_ in self.results]
        arguments = [(array.tobytes(), array.shape) for array in inputs]
        results = [(len(type_.shape), dtype.itemsize) for type_, dtype in zip(self.results, dtypes)]
        request, reply = work / "request", work / "reply"
        request.write_bytes(pickle.dumps((arguments, results)))
        library, symbol = self.directory / "program.so", f"_mlir_ciface_{ENTRY}"
        heap = {"MALLOC_PERTURB_": str(heap_fill), "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
        run([sys.executable, "-IS", CALLER, library, symbol, request, reply], env=os.environ | heap)
        returned, final = pickle.loads(reply.read_bytes())
        outputs = [make_array(dtype, *result) for dtype, result in zip(dtypes, returned)]
        for array, type_, data in zip(inputs, self.arguments, final):
            if type_.kind == "memref":
                outputs.append(np.frombuffer(data, array.dtype).reshape(array.shape))
        return outputs

    def _check_inputs(self, inputs):
        if len(inputs) != len(self.arguments):
            raise BrokenProgram(f"{len(inputs)} inputs for {len(self.arguments)} arguments")
        for array, type_ in zip(inputs, self.arguments):
            if (
                array.dtype != DTYPES[type_.element]
                or array.ndim != len(type_.shape)
                or any(want not in (None, have) for want, have in zip(type_.shape, array.shape))
            ):
                raise BrokenProgram(f"input {array.dtype}{array.shape} is no {type_.text}")


def read_signature(directory):
    groups = json.loads((directory / "signature.json").read_text())
    return [[parse_type(text) for text in group] for group in groups]


def load_arrays(path):
    with np.load(path) as archive:
        return [archive[f"arr_{i}"] for i in range(len(archive.files))]


def make_array(dtype, data, sizes, strides):
    if 0 in sizes:
        return np.zeros(sizes, dtype)
    flat = np.frombuffer(data, dtype)
    if dtype == np.bool_:
        flat = (flat.view(np.uint8) & 1).astype(np.bool_)
    byte_strides = [stride * dtype.itemsize for stride in strides]
    return np.lib.stride_tricks.as_strided(flat, sizes, byte_strides).copy()
