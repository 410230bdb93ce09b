"""Elementwise ops under #tospirv.flat and #tospirv.transpose, beside numpy.

Usage: test_elementwise.py [SEED COUNT]

Each op adds three inputs of random types: one that is permuted, one that is broadcast, and one
that a fused op computes. The values are small whole numbers, so results must be exact.
"""

import json
import math
import pathlib
import random
import sys

import numpy as np

from runs import Bundle, describe

TYPES = {"f32": "f4", "f16": "f2", "f64": "f8", "i1": "?", "i8": "i1", "i16": "i2", "i64": "i8"}
SIZES = [2, 3, 4, 7, 8, 16, 20, 33, 64]
MAX_ELEMENTS = 20000


def tensor(shape, dynamic, element):
    sizes = "".join("?x" if is_dynamic else f"{n}x" for n, is_dynamic in zip(shape, dynamic))
    return f"tensor<{sizes}{element}>"


def convert(value, source, result):
    """Returns an op that converts to or from f32."""
    if source == result:
        return f"arith.bitcast {value} : f32 to f32"
    if source[0] == result[0]:
        op = "extf" if int(source[1:]) < int(result[1:]) else "truncf"
    else:
        op = "fptosi" if result[0] == "i" else "uitofp" if source == "i1" else "sitofp"
    return f"arith.{op} {value} : {source} to {result}"


class Program:
    def __init__(self, seed):
        self.rng, self.values = random.Random(seed), np.random.default_rng(seed)
        self.arguments, self.inputs, self.lines = [], [], []
        self.results, self.wanted = [], []

    def add_argument(self, shape, dynamic, element):
        array = self.values.integers(-40, 40, shape)
        array = (array > 0 if element == "i1" else array).astype(TYPES[element])
        name, type_ = f"%in{len(self.inputs)}", tensor(shape, dynamic, element)
        self.arguments.append(f"{name}: {type_}")
        self.inputs.append(array)
        return name, type_, array

    def add_fused(self, shape, dynamic, element):
        """Returns an argument, or a slice, pad or concatenation of static ones."""
        kind = self.rng.choice(["slice", "pad", "concat", "argument"])
        if kind == "argument" or any(dynamic) or min(shape) < 3:
            return self.add_argument(shape, dynamic, element)
        name, result = f"%fused{len(self.lines)}", tensor(shape, dynamic, element)
        dim = self.rng.randrange(len(shape))
        amount = self.rng.choice([1, shape[dim] // 2])
        shift = [amount * (each == dim) for each in range(len(shape))]
        resized = np.add(shape, shift) if kind == "slice" else np.subtract(shape, shift)
        source, type_, array = self.add_argument(resized, dynamic, element)
        if kind == "slice":
            op = f"extract_slice {source}{shift} {shape} {[1] * len(shape)} : {type_} to {result}"
            array = array[tuple(slice(n, None) for n in shift)]
        elif kind == "pad":
            indices = ", ".join(f"%i{n}: index" for n in range(len(shape)))
            zero = f"arith.constant {'0.0' if element[0] == 'f' else '0'} : {element}"
            op = (
                f"pad {source} low{shift} high{[0] * len(shape)} {{ ^bb0({indices}):\n"
                f"%zero = {zero}\ntensor.yield %zero : {element} }} : {type_} to {result}"
            )
            array = np.pad(array, [(n, 0) for n in shift])
        else:
            resized[dim] = amount
            second, other, rest = self.add_argument(resized, dynamic, element)
            op = f"concat dim({dim}) {source}, {second} : ({type_}, {other}) -> {result}"
            array = np.concatenate([array, rest], dim)
        self.lines.append(f"{name} = tensor.{op}")
        return name, result, array

    def add_op(self, sizes, order, elements, strategy, dynamic):
        """`order` is that of the loops in the first input, and `elements` has four types."""
        rng, loops = self.rng, range(len(sizes))
        stored = rng.sample(loops, len(loops))
        order = [stored[dim] for dim in order]
        maps = [order, [loop for loop in stored if rng.random() < 0.5], stored, stored]
        sizes, dynamic = (dict(zip(stored, each)) for each in (sizes, dynamic))
        makers = [self.add_fused, self.add_argument, self.add_fused, self.add_argument]
        names, types, arrays = zip(
            *(
                make([sizes[loop] for loop in dims], [dynamic[loop] for loop in dims], element)
                for make, dims, element in zip(makers, maps, elements)
            )
        )
        listed = [", ".join(f"d{loop}" for loop in dims) for dims in [loops, *maps]]
        affine = ", ".join(f"affine_map<({listed[0]}) -> ({dims})>" for dims in listed[1:])
        attribute = f"attrs = {{tospirv.strategy = {strategy}}}" if strategy else ""
        name, (a, b, c, out) = f"%r{len(self.results)}", elements
        self.lines.append(f"""{name} = linalg.generic {{indexing_maps = [{affine}],
              iterator_types = {json.dumps(["parallel"] * len(loops))}}}
            ins({", ".join(names[:3])} : {", ".join(types[:3])}) outs({names[3]} : {types[3]})
            {attribute} {{
          ^bb0(%a: {a}, %b: {b}, %c: {c}, %out: {out}):
            %x = {convert("%a", a, "f32")}
            %y = {convert("%b", b, "f32")}
            %z = {convert("%c", c, "f32")}
            %xy = arith.addf %x, %y : f32
            %sum = arith.addf %xy, %z : f32
            %result = {convert("%sum", "f32", out)}
            linalg.yield %result : {out}
          }} -> {types[3]}""")
        self.results.append((name, types[3]))
        broadcast = arrays[1].reshape([sizes[loop] if loop in maps[1] else 1 for loop in stored])
        permuted = arrays[0].transpose([order.index(loop) for loop in stored])
        self.wanted.append((permuted.astype("f4") + broadcast + arrays[2]).astype(TYPES[out]))

    def add_random_op(self, kind):
        rng = self.rng
        rank = rng.randint(1 if kind == "flat" else 2, 4)
        sizes = [rng.choice(SIZES) for _ in range(rank)]
        while math.prod(sizes) > MAX_ELEMENTS:
            sizes[rng.randrange(rank)] = 2
        order = list(range(rank))
        while kind == "transpose" and order == sorted(order):
            rng.shuffle(order)
        elements = [*rng.choices(list(TYPES), k=3), rng.choice(["f32", "f16", "i8", "i64"])]
        invocations = rng.choice([8, 20, 64])
        if kind == "flat":
            length, rounds = rng.choice([(1, 3), (2, 2), (3, 1), (4, 1), (4, 2), (8, 1)])
            fields = f"length = {length}, rounds = {rounds}"
        else:
            block = [rng.choice([2, 3, 4, 8, 16]) for _ in sizes]
            while math.prod(block) > max(8 * invocations, 2**rank):
                block[rng.randrange(rank)] = 2
            invocations = max(invocations, math.prod(block) // 8)
            fields = f"block = {block}"
        is_dynamic = rng.random() < 0.3
        dynamic = [is_dynamic and rng.random() < 0.6 for _ in sizes]
        strategy = f"#tospirv.{kind}<{fields}, invocations = {invocations}>"
        self.add_op(sizes, order, elements, strategy, dynamic)

    def check(self, target):
        """Runs the program, and returns its kernels."""
        names, types = (", ".join(each) for each in zip(*self.results))
        body = "\n".join([*self.lines, f"return {names} : {types}"])
        text = f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{\n{body}\n}}\n"
        pathlib.Path("elementwise.mlir").write_text(text)
        bundle = Bundle("elementwise", text, target)
        bundle.check("main", self.inputs, self.wanted, tolerance=0)
        return bundle.kernels


def check_forced(seed, count, target):
    program, kinds = Program(seed), ["flat", "transpose"] * count
    for kind in kinds:
        program.add_random_op(kind)
    for kind, kernel in zip(kinds, program.check(target), strict=True):
        # The manifest records only the strategies that the compiler chose.
        assert "strategy" not in kernel, kernel
        assert (kernel["workgroup_memory"] > 0) == (kind == "transpose"), kernel


def check_chosen(target):
    cases = [
        ("flat", [301, 703], [0, 1], "f32"),
        ("transpose", [512, 768], [1, 0], "f16"),
        ("transpose", [8, 49, 500], [0, 2, 1], "i8"),
    ]
    program = Program(0)
    for _, sizes, order, element in cases:
        program.add_op(sizes, order, [element] * 4, None, [False] * len(sizes))
    for case, kernel in zip(cases, program.check(target), strict=True):
        assert kernel["strategy"].startswith(f"#tospirv.{case[0]}<"), (case, kernel["strategy"])


def check_in_parts():
    """Arrays that exceed a binding are bound in parts, also if elements follow the last run."""
    program = Program(3)
    strategy = "#tospirv.flat<length = 4, rounds = 2, invocations = 64>"
    program.add_op([50003], [0], ["f32"] * 4, strategy, [False])
    program.check(describe("small.json", {"storage_buffer_range": 65536}))


def check_pad():
    """On a GPU, the lanes in the padding load from the neighbouring rows, but within the window."""
    x = np.arange(1, 1 + 3001 * 7, dtype=np.float32).reshape(3001, 7)
    text = """
      func.func @main(%x: tensor<3001x7xf32>) -> tensor<3001x18xf32> {
        %zero = arith.constant 0.0 : f32
        %0 = tensor.pad %x low[0, 9] high[0, 2] {
        ^bb0(%i: index, %j: index):
          tensor.yield %zero : f32
        } : tensor<3001x7xf32> to tensor<3001x18xf32>
        return %0 : tensor<3001x18xf32>
      }"""
    small = describe("pad.json", {"storage_buffer_range": 65536}, device_kind="gpu")
    Bundle("pad", text, small).check("main", [x], [np.pad(x, [(0, 0), (9, 2)])])


gpu = describe("gpu.json", device_kind="gpu")
seed, count = map(int, sys.argv[1:] or [1, 4])
check_forced(seed, count, gpu)
check_forced(seed + 1, count // 2, "--target=vulkan-minimal")
check_chosen(gpu)
check_in_parts()
check_pad()
