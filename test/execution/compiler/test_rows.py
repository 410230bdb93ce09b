"""Kernels of rows, as they are made for GPUs, beside numpy.

The inputs are small whole numbers, so that every order of a sum in f32 is exact. A sum in f16 has
fractions, and must be rounded as one pass in order would. An argument N adds that many random
strategies for each target.
"""

import json
import math
import pathlib
import random
import subprocess
import sys

import numpy as np

from runs import Bundle, describe, dump_target

rng = np.random.default_rng(0)
np.seterr(all="ignore")
NAMES = {"float16": "f16", "float32": "f32", "float64": "f64", "int8": "i8", "int32": "i32"}
LANES = dump_target()["subgroup_size"]
GPU, MINIMAL = describe("gpu.json", device_kind="gpu", compute_units=16), "--target=vulkan-minimal"


class Case:
    """Ops on an input %x, which reduce `axes`. The sizes of the `dynamic` axes are not given."""

    def __init__(self, x, axes, dynamic=(), strategy=""):
        self.x, self.axes, self.strategy = x, tuple(axes), strategy
        self.element = NAMES[x.dtype.name]
        self.sizes = ["?" if axis in dynamic else size for axis, size in enumerate(x.shape)]
        self.kept = [axis for axis in range(x.ndim) if axis not in axes]
        self.whole, self.per_row = self.type(range(x.ndim)), self.type(self.kept)
        self.lines = [
            f"%c{axis} = arith.constant {axis} : index\n"
            f"%size{axis} = tensor.dim %x, %c{axis} : {self.whole}"
            for axis in dynamic
        ]
        self.result, self.wanted = None, None

    def type(self, axes):
        return f"tensor<{''.join(f'{self.sizes[axis]}x' for axis in axes)}{self.element}>"

    def generic(self, name, inputs, init, body, reduces):
        """`inputs` are %x and then tensors with an element for each row, as %a, %b and so on."""
        loops = ", ".join(f"d{axis}" for axis in range(self.x.ndim))
        kept = ", ".join(f"d{axis}" for axis in self.kept)
        maps = [loops, *[kept] * (len(inputs) - 1), kept if reduces else loops]
        maps = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
        kinds = [
            "reduction" if reduces and n in self.axes else "parallel" for n in range(self.x.ndim)
        ]
        types = ", ".join([self.whole, *[self.per_row] * (len(inputs) - 1)])
        result = self.per_row if reduces else self.whole
        arguments = ", ".join(f"%{letter}: {self.element}" for letter in "abc"[: len(inputs)] + "o")
        strategy = f"attrs = {{tospirv.strategy = #tospirv.strategy<{self.strategy}>}}"
        self.lines.append(f"""
  {name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = {json.dumps(kinds)}}}
      ins({", ".join(inputs)} : {types}) outs({init} : {result})
      {strategy if self.strategy and self.result is None else ""} {{
  ^bb0({arguments}):
    {body.replace("T", self.element)}
    linalg.yield %r : {self.element}
  }} -> {result}""")
        self.result = name, result

    def reduce(self, name, inputs, start, body):
        sizes = ", ".join(f"%size{axis}" for axis in self.kept if self.sizes[axis] == "?")
        self.lines.append(
            f"{name}_start = arith.constant {start} : {self.element}\n"
            f"{name}_init = tensor.splat {name}_start[{sizes}] : {self.per_row}"
        )
        self.generic(name, inputs, f"{name}_init", body, reduces=True)

    def add_up(self, terms, start):
        """Sums each row in order, with the rounding of its type."""
        rows = terms.transpose(*self.kept, *self.axes)
        rows = rows.reshape(*rows.shape[: len(self.kept)], math.prod(rows.shape[len(self.kept) :]))
        first = np.full((*rows.shape[:-1], 1), start, terms.dtype)
        return np.add.accumulate(np.concatenate([first, rows], -1), -1, terms.dtype)[..., -1]

    def text(self):
        name, result = self.result
        body = "\n".join([*self.lines, f"return {name} : {result}"])
        return f"func.func @main(%x: {self.whole}) -> {result} {{\n{body}\n}}\n"


def numbers(shape, dtype=np.float32):
    x = rng.integers(-9, 10, shape)
    return (x / 7 if dtype == np.float16 else x).astype(dtype)


def total(x, axes, flags="", **options):
    case = Case(x, axes, **options)
    case.reduce("%sum", ["%x"], "3.0", f"%r = arith.addf %a, %o {flags} : T")
    case.wanted = case.add_up(x, 3)
    return case


def passes(x, axes, **options):
    """Has the form of a softmax: a maximum, a sum that needs it, and a pass that needs both."""
    case = Case(x, axes, **options)
    case.reduce("%max", ["%x"], "-5.0", "%r = arith.maximumf %a, %o : T")
    case.generic("%drop", ["%x", "%max"], "%x", "%r = arith.subf %a, %b : T", reduces=False)
    case.reduce("%sum", ["%drop"], "0.0", "%r = arith.addf %a, %o : T")
    case.generic("%y", ["%drop", "%sum"], "%x", "%r = arith.subf %a, %b : T", reduces=False)
    drop = x - x.max(case.axes, initial=-5, keepdims=True)
    case.wanted = drop - np.expand_dims(case.add_up(drop, 0), case.axes)
    return case


def count_instructions(bundle, kernel, opcode):
    words = np.fromfile(pathlib.Path(bundle.name, kernel["file"]), np.uint32).tolist()
    count, at = 0, 5
    while at < len(words):
        count += words[at] & 0xFFFF == opcode
        at += words[at] >> 16
    return count


CONTROL_BARRIER, LOOP_MERGE = 224, 246


def run(case, target):
    """Checks every bit of the result, but for those of a NaN, and returns the kernels."""
    text = case.text()
    bundle = Bundle("bundle", text, target)
    subprocess.run([*bundle.command("main", [case.x]), "--output=out.npy"], check=True)
    got, where = np.load("out.npy"), f"{target}, {case.x.shape}\n{text}"
    np.testing.assert_array_equal(got, case.wanted, where)
    assert (np.signbit(got) == np.signbit(case.wanted))[got == 0].all(), where
    for kernel in bundle.kernels:
        kernel["barriers"] = count_instructions(bundle, kernel, CONTROL_BARRIER)
        kernel["loops"] = count_instructions(bundle, kernel, LOOP_MERGE)
    return bundle.kernels


def strategy(tile, reducers, run, axis=(), invocations=1, is_last=False):
    axes = f"axes = [<loops = {list(axis)}, invocations = {invocations}>]" if axis else ""
    last = "reducers_last = true" if is_last else ""
    return f"tile = {tile} {axes} reducers = {reducers} run = {run} {last}"


def check_given_strategies():
    # A row of one round stays in registers, although it is odd and so not aligned. Each reduction
    # takes one barrier with subgroups, and two without.
    given = strategy([1, 8], 16 * LANES, 4)
    for target, barriers in (GPU, 4), (MINIMAL, 4):
        (kernel,) = run(passes(numbers((5, 16 * LANES * 7 + 3)), [1], strategy=given), target)
        assert (kernel["loops"], kernel["barriers"]) == (0, barriers), kernel
    given = strategy([1, 8], 8 * LANES, 4, [0], 2)
    (kernel,) = run(passes(numbers((5, 1301)), [1], strategy=given), GPU)
    assert (kernel["loops"], kernel["barriers"]) == (3, 2), kernel
    assert "GroupNonUniformArithmetic" in kernel["capabilities"], kernel

    # Dynamic rows, from none to several rounds. Those of 2 end before their first aligned address.
    given = strategy([1, 8], 4, 4, [0], 4)
    for length in 0, 2, 79:
        run(passes(numbers((7, length)), [1], dynamic=[0, 1], strategy=given), GPU)

    # The reducers share two loops as one, and all rows of a tile share the barriers.
    given = strategy([3, 1, 4], 32, 2)
    (kernel,) = run(total(numbers((7, 9, 14)), [1, 2], strategy=given), MINIMAL)
    assert (kernel["loops"], kernel["barriers"]) == (0, 2), kernel

    # The shared loops need not be contiguous, nor their sizes static.
    for shape, dynamic in ((5, 3, 6, 6), []), ((5, 3, 7, 3), [0]):
        given = strategy([1, 1, 1, 8], 8, 4)
        run(passes(numbers(shape), [0, 2, 3], dynamic=dynamic, strategy=given), GPU)

    # The lanes lie along the columns. Three teams are no power of two, and so cannot shuffle.
    for target, teams in (GPU, 2), (GPU, 3), (MINIMAL, 8):
        given = strategy([2, 4], 8, 1, [1], teams, is_last=True)
        (kernel,) = run(passes(numbers((45, 22)), [0], strategy=given), target)
        assert kernel["barriers"] == 2, kernel

    # A sum in f16 keeps its order, so the reducers hand each other its terms.
    for target, dynamic, is_last in (GPU, [], False), (GPU, [0], True), (MINIMAL, [1], False):
        given, x = strategy([1, 8], 4, 4, [0], 2, is_last), numbers((5, 109), np.float16)
        *_, kernel = run(total(x, [1], dynamic=dynamic, strategy=given), target)
        shuffles = "GroupNonUniformShuffle" in kernel["capabilities"]
        assert shuffles or kernel["workgroup_memory"] >= 2 * 32 * 4, kernel
        assert shuffles == (target == GPU and (8 if is_last else 4) <= LANES <= 8), kernel
    # Unless its flags allow another. Then a subgroup needs no memory.
    x, given = numbers((3, 99)).astype(np.float16), strategy([1, 4], LANES, 4)
    (kernel,) = run(total(x, [1], "fastmath<reassoc>", strategy=given), GPU)
    assert kernel["workgroup_memory"] == 0, kernel


def check_special_values():
    """A subgroup reduction must treat NaN and the zeros as the op does."""
    x = np.full((6, 4 * LANES), -0.0, np.float32)
    x[1], x[2, 3], x[3, 5], x[4, 2], x[5] = np.nan, np.nan, 0.0, -np.inf, -np.inf
    nan, inf = np.nan, np.inf
    for op, start, wanted, is_arithmetic in (
        ("addf", "-0.0", [-0.0, nan, nan, 0.0, -inf, -inf], False),
        ("addf", "0.0", [0.0, nan, nan, 0.0, -inf, -inf], True),
        ("maximumf", "0xFF800000", [-0.0, nan, nan, 0.0, -0.0, -inf], True),
        ("minnumf", "0x7FC00000", [-0.0, nan, -0.0, 0.0, -inf, -inf], True),
    ):
        # Either zero may be the least for `minnumf`.
        rows = [0, 1, 2, 4, 5] if op == "minnumf" else range(6)
        case = Case(x[rows], [1], strategy=strategy([1, 2], 2 * LANES, 2))
        case.reduce("%all", ["%x"], start, f"%r = arith.{op} %a, %o : T")
        case.wanted = np.float32(wanted)[rows]
        (kernel,) = run(case, GPU)
        assert ("GroupNonUniformArithmetic" in kernel["capabilities"]) == is_arithmetic, kernel


def check_chosen_strategies():
    """The search shares rows in runs, with the lanes along the contiguous dimension."""
    for case, target, field in (
        (passes(numbers((40, 1001)), [1]), GPU, "run = 4"),
        (passes(numbers((40, 256), np.float16), [1]), GPU, "run = "),
        (total(numbers((200, 64)), [0]), MINIMAL, "reducers_last"),
    ):
        (kernel,) = run(case, target)
        assert field in kernel["strategy"] and kernel["barriers"] <= 4, kernel


def product(m, k, n, dtype):
    """All terms of the first result are -0, so padding must not add +0 to it."""
    a, b = numbers((m, k), dtype), abs(numbers((k, n), dtype))
    a[0] = -0.0
    element, zero = NAMES[a.dtype.name], "-0.0 : f32" if dtype == np.float32 else "0 : i32"
    left, right = f"tensor<{m}x{k}x{element}>", f"tensor<{k}x{n}x{element}>"
    result = f"tensor<{m}x{n}x{zero[-3:]}>"
    text = f"""
func.func @main(%a: {left}, %b: {right}) -> {result} {{
  %zero = arith.constant {zero}
  %init = tensor.splat %zero : {result}
  %r = linalg.matmul ins(%a, %b : {left}, {right}) outs(%init : {result}) -> {result}
  return %r : {result}
}}"""
    bundle = Bundle("bundle", text, GPU)
    bundle.check("main", [a, b], [a.astype(float) @ b.astype(float)], tolerance=0)
    assert dtype != np.float32 or np.signbit(np.load("out0.npy")[0]).all()
    return bundle.kernels


def check_splits():
    """Long reductions with few results become two kernels, and others do not."""
    for m, k, n, dtype, count in (
        (32, 2048, 32, np.float32, 2),
        (33, 1031, 32, np.float32, 2),
        (1, 4099, 64, np.int8, 2),
        (32, 256, 32, np.float32, 1),
    ):
        assert len(product(m, k, n, dtype)) == count, (m, k, n)
    assert len(run(total(numbers((300, 200)), [0, 1]), GPU)) == 2
    assert len(run(total(numbers(5000), [0], dynamic=[0]), MINIMAL)) == 2
    # The second reduction computes its input itself, so that no sixth kernel has to store it.
    assert len(run(passes(numbers((2, 90000)), [1]), GPU)) == 5


def check_random_strategies(count):
    for seed in range(count):
        pick = random.Random(seed).choice
        shape = [pick([1, 2, 3, 7, 8, 20, 64, 131]) for _ in range(pick([1, 2, 2, 3]))]
        axes = [axis for axis in range(len(shape)) if pick([0, 1])] or [len(shape) - 1]
        kept = [axis for axis in range(len(shape)) if axis not in axes]
        dynamic = [axis for axis in range(len(shape)) if not pick(range(4))]
        tile = [pick([1, 1, 2]) if axis in kept else 1 for axis in range(len(shape))]
        length, reducers = pick([1, 2, 3, 4, 4]), pick([2, 4, 8, 32])
        tile[axes[-1]] = length * pick([1, 2])
        given = strategy(tile, reducers, length, kept, pick([1, 2, 3, 4]), pick([0, 0, 1]))
        x = numbers(shape, pick([np.float32, np.float32, np.float16, np.float64]))
        if x.dtype.itemsize == 2 and reducers > 8:
            x = numbers(shape)
        make = pick([total, passes]) if math.prod(shape[axis] for axis in axes) < 3000 else total
        for target in GPU, MINIMAL:
            run(make(x, axes, dynamic=dynamic, strategy=pick([given, given, ""])), target)


check_given_strategies()
check_special_values()
check_chosen_strategies()
check_splits()
check_random_strategies(int(sys.argv[1]) if sys.argv[1:] else 0)
