"""Turns a short description of a case into MLIR text and buffer contents.

A kernel runs ITEMS times; `%i` is the item's number. Operands are written
`name:TYPE[:GENERATOR]`, results `name:TYPE`, where TYPE is one of

    i32  4xi32  2x3xi32    scalar or vector, loaded or stored for the body
    0dxi32                 0-D vector
    cxf32                  complex<f32>
    [64x8xi32]             a buffer that the body uses itself; `$name` is its type
    [?64xi32]              the same, with a dynamic size

In types and bodies `T` is the case's element type; ADD, SUB, MUL and LESS are
its arith ops; `%c3`, `%w3` and `%k3` are the constant 3 as index, i32 and T;
` @SB`, ` @FN`, ` @WG` and ` @PV` end a memref type with a storage class.
"""

import itertools
import math
import random
import re
import zlib

import numpy as np

from values import decode, elem, encode, generate, mismatches

ITEMS = 64
SPACES = {"SB": "StorageBuffer", "FN": "Function", "WG": "Workgroup", "PV": "Private"}


class Target:
    """`env` is the validator's name for it. `takes` says whether it has a case for a kernel."""

    def __init__(
        self, name, env, version, capabilities, extensions, index_bits=32, takes=lambda kernel: True
    ):
        self.name, self.env, self.version = name, env, version
        self.capabilities, self.extensions = capabilities, extensions
        self.index_bits, self.takes = index_bits, takes
        self.is_opencl = "Kernel" in capabilities

    def attribute(self):
        return (
            f"#spirv.target_env<#spirv.vce<v1.{self.version}, "
            f"[{', '.join(self.capabilities)}], [{', '.join(self.extensions)}]>, "
            "#spirv.resource_limits<>>"
        )


TARGETS = {
    "full": Target(
        "full",
        "vulkan1.2",
        5,
        {
            "Shader": 1,
            "Int8": 39,
            "Int16": 22,
            "Int64": 11,
            "Float16": 9,
            "Float64": 10,
            "StorageBuffer8BitAccess": 4448,
            "StorageBuffer16BitAccess": 4433,
            "Int64Atomics": 12,
            "SignedZeroInfNanPreserve": 4466,
            "GroupNonUniform": 61,
            "GroupNonUniformVote": 62,
            "GroupNonUniformArithmetic": 63,
            "GroupNonUniformBallot": 64,
            "GroupNonUniformShuffle": 65,
            "GroupNonUniformShuffleRelative": 66,
        },
        [
            "SPV_KHR_storage_buffer_storage_class",
            "SPV_KHR_8bit_storage",
            "SPV_KHR_16bit_storage",
            "SPV_KHR_float_controls",
        ],
    ),
    "minimal": Target(
        "minimal",
        "vulkan1.1",
        3,
        {"Shader": 1},
        ["SPV_KHR_storage_buffer_storage_class"],
        takes=lambda kernel: not kernel.full_only,
    ),
}
# All kernels that name `index`, and a fixed fifth of the others, which use it only for addresses.
TARGETS["full64"] = Target(
    "full64",
    "vulkan1.2",
    5,
    TARGETS["full"].capabilities,
    TARGETS["full"].extensions,
    index_bits=64,
    takes=lambda kernel: "index" in kernel.name or zlib.crc32(kernel.name.encode()) % 5 == 0,
)
# What every OpenCL device of the full profile has, but for Vector16.
OPENCL_CORE = {"Kernel": 6, "Addresses": 4, "Int8": 39, "Int16": 22, "Int64": 11}
TARGETS["opencl"] = Target(
    "opencl",
    "spv1.3",
    3,
    OPENCL_CORE
    | {
        "Vector16": 7,
        "Float64": 10,
        "Int64Atomics": 12,
        "Groups": 18,
        "GroupNonUniform": 61,
        "GroupNonUniformBallot": 64,
        "GroupNonUniformShuffle": 65,
    },
    [],
    index_bits=64,
)
# Only the kernels with f64 differ much from those of `opencl`.
TARGETS["opencl-minimal"] = Target(
    "opencl-minimal",
    "opencl2.1",
    0,
    OPENCL_CORE,
    [],
    index_bits=64,
    takes=lambda kernel: "f64" in kernel.name and not kernel.full_only,
)


class Port:
    """One operand or result."""

    def __init__(self, text):
        self.name, spec, self.how = (text.split(":") + [""])[:3]
        self.raw = spec.startswith("[")
        self.dynamic = "?" in spec
        *dims, name = re.split(r"(?<=[\dcd])x", spec.strip("[]?"))
        self.t = elem(name)
        self.is_complex = "c" in dims
        self.is_vector = bool(dims) and not self.is_complex and not self.raw
        self.shape = tuple(int(d) for d in dims if d.isdigit())
        self.width = math.prod(self.shape) * (2 if self.is_complex else 1)
        self.count = self.width * (1 if self.raw else ITEMS)
        self.type = f"complex<{self.t.name}>" if self.is_complex else self.t.name
        dims = "".join(f"{d}x" for d in self.shape)
        if self.raw:
            self.type = f"memref<{'?x' if self.dynamic else dims}{self.type} @SB>"
        elif self.is_vector:
            self.type = f"vector<{dims}{self.type}>"


class Buffer:
    def __init__(self, name, port, widen=None):
        self.name, self.port, self.widen, self.t = name, port, widen, elem(port.t.stored)
        self.shape = port.shape if port.raw else (port.count,)
        self.type = port.type if port.raw else f"memref<{port.count}x{self.t.name} @SB>"


class Kernel:
    """A case without its target.

    tol    tolerance class for floats (values.py)
    gen    {operand: list of values or function of a random source}
    fix    edits {operand: values} in place to remove undefined inputs
    model  numpy model: operands by name -> list of results, or {name: values}
    cpu    False where only the model can give the expected values
    top    module-level text (functions, globals)
    local  workgroup size; groups: workgroup counts; item: text that defines %i
    opencl_only  True for a case that the Vulkan targets need not run
    index_bits  the width that an index must have; a type `index64` implies 64
    """

    def __init__(
        self,
        name,
        ins,
        body,
        outs="",
        T="i32",
        tol="exact",
        gen=None,
        fix=None,
        model=None,
        cpu=True,
        top="",
        local=(1, 1, 1),
        groups=None,
        item=None,
        attributions="",
        full_only=False,
        rounding="to_nearest_even",
        index_bits=None,
        opencl_only=False,
    ):
        self.name, self.T, self.tol, self.gen, self.fix = name, elem(T), tol, gen or {}, fix
        self.model, self.cpu, self.local, self.rounding = model, cpu, local, rounding
        self.body, self.top, self.attributions = body, top, attributions
        self.groups = groups or (ITEMS // local[0], 1, 1)
        self.item = item or f"%i = gpu.{'block' if local[0] == 1 else 'global'}_id x"
        self.ins, self.outs = ([Port(p) for p in put_type(s, T).split()] for s in (ins, outs))
        self.buffers = [Buffer(p.name if p.raw else "in_" + p.name, p) for p in self.ins]
        for p in self.outs:
            if p.t.name == p.t.stored:
                self.buffers.append(Buffer("out_" + p.name, p))
            else:
                ways = ["index_cast"] if p.t.name == "index" else ["extsi", "extui"]
                self.buffers += [Buffer(f"{way}_{p.name}", p, way) for way in ways]
        self.full_only = full_only
        if "index64" in name:
            index_bits = 64
        self.targets = [
            target.name
            for target in TARGETS.values()
            if target.takes(self)
            and index_bits in (None, target.index_bits)
            and (target.is_opencl or not opencl_only)
        ]

    def _lines(self):
        lines, known = [], set()

        def address(width, n):
            if width == 1:
                return "%i"
            if width not in known:
                known.add(width)
                lines.append(f"%at{width}_0 = arith.muli %i, %c{width} : index")
                lines.extend(
                    f"%at{width}_{j} = arith.addi %at{width}_0, %c{j} : index"
                    for j in range(1, width)
                )
            return f"%at{width}_{n}"

        for b in self.buffers[: len(self.ins)]:
            p = b.port
            if p.raw:
                continue
            whole = p.is_vector or p.is_complex
            parts = [f"%{p.name}_{n}" for n in range(p.width)] if whole else ["%" + p.name]
            for n, part in enumerate(parts):
                load = f"memref.load %{b.name}[{address(p.width, n)}] : {b.type}"
                if p.t.name == b.t.name:
                    lines.append(f"{part} = {load}")
                else:
                    op = "index_cast" if p.t.name == "index" else "trunci"
                    lines += [
                        f"{part}_raw = {load}",
                        f"{part} = arith.{op} {part}_raw : {b.t.name} to {p.t.name}",
                    ]
            if whole:
                op = "complex.create" if p.is_complex else "vector.from_elements"
                lines.append(f"%{p.name} = {op} {', '.join(parts)} : {p.type}")
        for p in self.outs:
            address(p.width, 0)
        lines += [line.strip() for line in self.body.strip().splitlines()]
        for b in self.buffers[len(self.ins) :]:
            p = b.port
            places = list(itertools.product(*map(range, p.shape)))
            for n in range(p.width):
                part = "%" + p.name
                if p.is_complex:
                    part = f"%{b.name}_{n}"
                    lines.append(f"{part} = complex.{('re', 'im')[n]} %{p.name} : {p.type}")
                elif p.is_vector:
                    part = f"%{b.name}_{n}"
                    lines.append(
                        f"{part} = vector.extract %{p.name}{list(places[n])} : "
                        f"{p.t.name} from {p.type}"
                    )
                if b.widen:
                    lines.append(
                        f"%{b.name}_w{n} = arith.{b.widen} {part} : {p.t.name} to {b.t.name}"
                    )
                    part = f"%{b.name}_w{n}"
                lines.append(f"memref.store {part}, %{b.name}[{address(p.width, n)}] : {b.type}")
        return lines

    def _constants(self, lines):
        found = sorted(
            set(re.findall(r"%([cwk])(\d+)\b", "\n".join(lines))), key=lambda f: (f[0], int(f[1]))
        )
        point = ".0" if self.T.is_float else ""
        kinds = {"c": " : index", "w": " : i32", "k": point + " : T"}
        return [f"%{k}{n} = arith.constant {n}{kinds[k]}" for k, n in found] + lines

    def _render(self, header, footer, on_device):
        lines = []
        for part in re.split(r"(?=func\.func)", self.top):
            part = [line.strip() for line in part.strip().splitlines()]
            lines += part[:1] + self._constants(part[1:])
        body = [footer[0] if line == "func.return" else line for line in self._lines()]
        lines += header + self._constants(body) + footer
        text, depth = "", 2 if on_device else 0
        for line in lines:
            outdent = line.startswith(("}", "^"))
            text += "  " * (depth - outdent) + line + "\n"
            depth += line.count("{") - line.count("}")
        for p in self.ins:
            text = re.sub(rf"\${p.name}\b", p.type, text)
        f = self.T.is_float
        for word, op in (("ADD", "add"), ("SUB", "sub"), ("MUL", "mul")):
            text = re.sub(rf"\b{word}\b", f"arith.{op}{'f' if f else 'i'}", text)
        text = re.sub(r"\bLESS\b", "arith.cmpf olt," if f else "arith.cmpi slt,", text)
        text = re.sub(
            r" @(SB|FN|WG|PV)\b",
            lambda m: f", #spirv.storage_class<{SPACES[m[1]]}>" if on_device else "",
            text,
        )
        return put_type(text, self.T.name)

    def _arguments(self):
        return ", ".join(f"%{b.name}: {b.type}" for b in self.buffers)

    def device_text(self, target):
        attributions = self.attributions + " " if self.attributions else ""
        header = (
            f"gpu.func @main({self._arguments()}) {attributions}"
            "kernel attributes {spirv.entry_point_abi = "
            f"#spirv.entry_point_abi<workgroup_size = {list(self.local)}>}} {{"
        )
        item = [line.strip() for line in self.item.strip().splitlines()]
        body = self._render([header] + item, ["gpu.return", "}"], True)
        if TARGETS[target].is_opencl:
            body = body.replace("<StorageBuffer>", "<CrossWorkgroup>")
        return (
            f"module attributes {{gpu.container_module, spirv.target_env = "
            f"{TARGETS[target].attribute()}}} {{\n  gpu.module @kernels {{\n" + body + "  }\n}\n"
        )

    def cpu_text(self, prefix):
        text = self._render(
            [f"func.func @main(%i: index, {self._arguments()}) {{"], ["func.return", "}"], False
        )
        return re.sub(r"@(?=\w)", "@" + prefix, text)

    def inputs(self, seed):
        """({operand: values}, the bytes of every buffer before the run)."""
        rng = random.Random(f"{seed} {self.name}")
        values = {
            p.name: generate(rng, p.t, self.gen.get(p.name, p.how), p.count, slot)
            for slot, p in enumerate(self.ins)
        }
        if self.fix:
            self.fix(values)
        data = []
        for b in self.buffers[: len(self.ins)]:
            t, these = b.port.t, values[b.port.name]
            if t.bits < b.t.bits:  # noise above the width: trunci has to drop it
                these = [t.unsigned(v) | rng.getrandbits(32) << t.bits for v in these]
            data.append(encode(b.t, these))
        data += [
            b"\x5a" * (b.port.count * b.t.size)
            if b.t.name != "i1"
            else bytes(rng.getrandbits(1) for _ in range(b.port.count))
            for b in self.buffers[len(self.ins) :]
        ]
        return values, data

    def modelled(self, values, data):
        """The bytes of every buffer after the run, according to the model."""
        arrays = {
            p.name: np.array(values[p.name], float if p.t.is_float else object).reshape(
                (() if p.raw else (ITEMS,)) + p.shape + ((2,) if p.is_complex else ())
            )
            for p in self.ins
        }
        with np.errstate(all="ignore"):
            results = self.model(**arrays)
        if not isinstance(results, dict):
            results = dict(zip((p.name for p in self.outs), results))
        after = list(data)
        for n, b in enumerate(self.buffers):
            if b.port.name in results:
                t, flat = b.port.t, np.ravel(results[b.port.name])
                if not t.is_float:
                    flat = [(t.unsigned if b.widen == "extui" else t.wrap)(v) for v in flat]
                after[n] = encode(b.t, flat, self.rounding)
        return after

    def difference(self, values, got, want):
        """None when all buffers agree, else the first disagreement in words."""
        for b, mine, theirs in zip(self.buffers, got, want):
            if mine == theirs:
                continue
            mine, theirs = decode(b.t, mine), decode(b.t, theirs)
            bad = mismatches(b.t, self.tol, mine, theirs)
            if len(bad):
                n, width = int(bad[0]), b.port.width
                item = n // width if not b.port.raw else n * ITEMS // b.port.count
                shown = [
                    f"{p.name}={values[p.name][n]}"
                    if p.width == width and not p.is_complex
                    else f"{p.name}={values[p.name][item * p.width :][: p.width]}"
                    for p in self.ins
                    if not p.raw
                ]
                return (
                    f"{b.name}[{n}] is {mine[n]}, expected {theirs[n]} "
                    f"({len(bad)} of {len(mine)} differ) {' '.join(shown)}"
                ).strip()
        return None


def put_type(text, name):
    return re.sub(r"(?:(?<=x)|\b)T\b", name, text)


KERNELS = {}


def add(name, ins, body, outs="", **options):
    assert name not in KERNELS, name
    KERNELS[name] = Kernel(name, ins, body, outs, **options)


def idiom(name, types, ins, body, outs="", **options):
    """One kernel for each element type in `types`."""
    for t in types.split():
        add(f"{name}/{t}", ins, body, outs, T=t, **options)
