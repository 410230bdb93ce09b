"""Runs random matmuls and convolutions under the strategies of GPUs, and compares with numpy.

check_strategies.py tries odd strategies on plain ops. This tries the strategies that are fast on
the ops that models have: each layout, aligned, odd and dynamic sizes, fused padding, and fused
consumers. The inputs are small whole numbers, so every order of summation is exact.
"""

import argparse
import dataclasses
import json
import pathlib
import random
import re
import subprocess

import numpy as np

DTYPES = {"f32": np.float32, "f16": np.float16, "i8": np.int8, "i32": np.int32}
# Aligned for any access, for some, and for none.
SIDES = [32, 48, 20, 6, 37, 33]
LENGTHS = [64, 96, 40, 18, 35, 7]


@dataclasses.dataclass
class Product:
    """Loops are named by letters. An index is a dict from loops to their factors."""

    sizes: dict[str, int]
    operands: list[list[dict[str, int]]]
    result: str
    # The loops along the first and the second axis.
    sides: tuple[str, str]
    # How much each dimension of the first operand is padded at both ends.
    padding: list[int]


def plain(loops):
    return [{loop: 1} for loop in loops]


def pick_matmul(rng):
    batch = rng.choice(["", "", "b"])
    sizes = {"b": 2} if batch else {}
    sizes |= {"m": rng.choice(SIDES), "n": rng.choice(SIDES), "k": rng.choice(LENGTHS)}
    a, b = batch + rng.choice(["mk", "km"]), batch + rng.choice(["kn", "nk"])
    result, sides = rng.choice([("mn", ("n", "m")), ("mn", ("n", "m")), ("nm", ("m", "n"))])
    return Product(sizes, [plain(a), plain(b)], batch + result, sides, [0] * len(a))


def pick_convolution(rng):
    """3 x 3, strided, pointwise, a stem or a patch embedding, in one or two dimensions."""
    window, stride, pad, channels = rng.choice(
        [(3, 1, 1, 8), (3, 2, 1, 5), (1, 1, 0, 32), (7, 2, 3, 3), (4, 4, 0, 3)]
    )
    pixels, taps = rng.choice([("hw", "rs"), ("hw", "rs"), ("w", "s")])
    image = [{pixel: stride, tap: 1} for pixel, tap in zip(pixels, taps, strict=True)]
    sizes = {"n": rng.choice([1, 2]), "f": rng.choice(SIDES), "c": channels}
    sizes |= dict.fromkeys(pixels, rng.choice([4, 6, 7])) | dict.fromkeys(taps, window)
    padding = [pad] * len(pixels)
    if rng.random() < 0.5:
        result, reduced, sides = "nf" + pixels, "c" + taps, ("n" + pixels, "f")
        operands, padding = [plain("nc") + image, plain("fc" + taps)], [0, 0, *padding]
    else:
        result, reduced, sides = "n" + pixels + "f", taps + "c", ("f", "n" + pixels)
        operands, padding = [plain("n") + image + plain("c"), plain(taps + "cf")], [0, *padding, 0]
    return Product(
        {loop: sizes[loop] for loop in result + reduced}, operands, result, sides, padding
    )


def get_shape(product, indices):
    return [1 + sum(f * (product.sizes[loop] - 1) for loop, f in each.items()) for each in indices]


def compute(product, a, b):
    views, names = [], []
    a = np.pad(a, [(pad, pad) for pad in product.padding])
    for array, indices in zip((a, b), product.operands, strict=True):
        array = array.astype(np.int64)
        pairs = zip(indices, array.strides, strict=True)
        strides = {loop: f * stride for index, stride in pairs for loop, f in index.items()}
        shape = [product.sizes[loop] for loop in strides]
        views.append(np.lib.stride_tricks.as_strided(array, shape, list(strides.values())))
        names.append("".join(strides))
    return np.einsum(f"{','.join(names)}->{product.result}", *views)


def write_strategy(rng, product, kind, target):
    """The tiles are small, since a driver on the CPU is slow to compile large ones."""
    loops, tail = list(product.sizes), ""
    if kind == "direct":
        invocations, tiles, depth = (8, 1), rng.choice([(4, 8), (8, 4), (3, 10)]), 2
    elif kind == "matrices":
        m, n, k = target["matrices"][0]["size"]
        lanes = target["subgroup_size"]
        invocations = rng.choice(
            [(n // 2, 2 * lanes // n), (n, 2 * lanes // n), (2 * n, 2 * lanes // n)]
        )
        tiles = (rng.choice([2, 4]), m * n // lanes)
        depth, tail = k * rng.choice([1, 2]), f" matrix = {[m, n, k]}"
    else:
        invocations = rng.choice([(4, 4), (8, 2), (8, 8)])
        tiles, depth = rng.choice([((8, 4), 4), ((4, 4), 8), ((2, 2), 32), ((4, 2), 16)])
    if kind != "direct":
        tail = f" staging = {rng.choice([1, 2])}{tail}"
    tile = [1] * (len(loops) - 1) + [depth]
    axes = []
    for side, count, size in zip(product.sides, invocations, tiles, strict=True):
        tile[loops.index(side[-1])] = size
        axes.append(f"<loops = {[loops.index(loop) for loop in side]}, invocations = {count}>")
    return f"#tospirv.strategy<tile = {tile} axes = [{', '.join(axes)}]{tail}>"


def write_generic(result, loops, reduced, operands, body, attributes=""):
    """`operands` has the name, the type and the indices of each, with the output last."""
    spell = lambda index: " + ".join(f"{loop} * {f}" for loop, f in index.items())  # noqa: E731
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({', '.join(map(spell, indices))})>"
        for _, _, indices in operands
    )
    kinds = json.dumps(["reduction" if loop in reduced else "parallel" for loop in loops])
    names, types, _ = zip(*operands, strict=True)
    elements = [re.search(r"x(\w\d+)>", type_)[1] for type_ in types]
    arguments = ", ".join(f"%x{n}: {element}" for n, element in enumerate(elements))
    return f"""
  {result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = {kinds}}}
      ins({", ".join(names[:-1])} : {", ".join(types[:-1])}) outs({names[-1]} : {types[-1]})
      {attributes} {{
  ^bb0({arguments}):
    {body}
    linalg.yield %y : {elements[-1]}
  }} -> {types[-1]}"""


def multiply_add(factor, total):
    if factor == total:
        flags = "fastmath<reassoc,contract>" if total == "f16" else ""
        return (
            f"%p = arith.mulf %x0, %x1 {flags} : {total}\n%y = arith.addf %x2, %p {flags} : {total}"
        )
    extend, kind = ("extf", "f") if total == "f32" else ("extsi", "i")
    return f"""%a = arith.{extend} %x0 : {factor} to {total}
    %b = arith.{extend} %x1 : {factor} to {total}
    %p = arith.mul{kind} %a, %b : {total}
    %y = arith.add{kind} %x2, %p : {total}"""


class Case:
    """A product, and perhaps a consumer of it: their arguments, inputs, text and result."""

    def __init__(self, rng, number, kind, target):
        self.rng, self.number = rng, number
        self.arguments, self.inputs, self.text = [], [], ""
        product = self.product = (pick_matmul, pick_convolution)[number % 2](rng)
        free = [loop for loop in product.sizes if loop in "bmnkfc"]
        self.dynamic = {loop for loop in free if rng.random() < 0.2}
        types = [("f16", "f32"), ("i8", "i32"), ("f16", "f16")]
        factor, total = rng.choice(types if kind == "matrices" else types + 3 * [("f32", "f32")])

        a = self.add_argument(product.operands[0], factor, product.padding)
        b = self.add_argument(product.operands[1], factor)
        start = self.add_argument(plain(product.result), total)
        self.strategy = kind != "search" and write_strategy(rng, product, kind, target)
        attributes = f"attrs = {{tospirv.strategy = {self.strategy}}}" if self.strategy else ""
        self.result, self.type = f"%sum{number}", start[1]
        reduced = set(product.sizes) - set(product.result)
        body = multiply_add(factor, total)
        self.text += write_generic(
            self.result, product.sizes, reduced, [a, b, start], body, attributes
        )
        self.expected = self.inputs[2] + compute(product, *self.inputs[:2])
        self.has_sine = total == "f32" and (kind == "direct" or rng.random() < 0.3)
        if total != "f16" and (self.has_sine or rng.random() < 0.5):
            self.add_consumer(total)

    def write_type(self, indices, shape, element):
        pairs = zip(indices, shape, strict=True)
        sizes = "".join("?x" if self.dynamic & set(index) else f"{size}x" for index, size in pairs)
        return f"tensor<{sizes}{element}>"

    def add_argument(self, indices, element, padding=()):
        name, shape = f"%in{self.number}_{len(self.inputs)}", get_shape(self.product, indices)
        inner = (
            [size - 2 * pad for size, pad in zip(shape, padding, strict=True)] if padding else shape
        )
        values = np.random.default_rng(self.rng.getrandbits(32)).integers(-3, 4, inner)
        self.inputs.append(values.astype(DTYPES[element]))
        self.arguments.append((name, self.write_type(indices, inner, element)))
        type_ = self.write_type(indices, shape, element)
        if not any(padding):
            return name, type_, indices
        counters = ", ".join(f"%i{n}: index" for n in range(len(shape)))
        self.text += f"""
  {name}_padded = tensor.pad {name} low{padding} high{padding} {{
  ^bb0({counters}):
    %zero = arith.constant {"0" if element == "i8" else "0.0"} : {element}
    tensor.yield %zero : {element}
  }} : {self.arguments[-1][1]} to {type_}"""
        return f"{name}_padded", type_, indices

    def add_consumer(self, total):
        """Adds a bias, takes a sine or narrows the sum, and perhaps transposes it."""
        loops = self.product.result
        order = self.rng.choice([loops, loops, loops[::-1]])
        along = self.rng.choice(loops)
        bias = self.add_argument(plain(along), total)
        expected = self.expected + self.inputs[-1].reshape([-1 if x == along else 1 for x in loops])
        if self.has_sine:
            element, body, expected = "f32", "%y = math.sin %s : f32", np.sin(expected)
        elif total == "f32":
            element, body = "f16", "%y = arith.truncf %s : f32 to f16"
        else:
            element, body = "i8", "%y = arith.trunci %s : i32 to i8"
        body = f"%s = arith.add{total[0]} %x0, %x1 : {total}\n    {body}"
        out = self.add_argument(plain(order), element)
        operands = [(self.result, self.type, plain(loops)), bias, out]
        self.result, self.type = f"%out{self.number}", out[1]
        self.text += write_generic(self.result, order, "", operands, body)
        self.expected = np.einsum(f"{loops}->{order}", expected).astype(DTYPES[element])


def check_kernels(kernels, cases, kind):
    """Checks that the products have taken the path that this run is about."""
    products = [each for each in kernels if re.search(r"contraction_\d+$", each["name"])]
    staged = [each for each in products if each["workgroup_memory"] > 0]
    if kind == "search":
        assert any("staging" in each["strategy"] for each in staged), "nothing is staged"
        return
    assert len(products) == len(cases), "a product has no kernel of its own"
    assert not any("strategy" in each for each in products), "the compiler chose a strategy"
    assert len(staged) == (0 if kind == "direct" else len(cases))
    for each in products:
        assert ("CooperativeMatrixKHR" in each["capabilities"]) == (kind == "matrices")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("kind", choices=["direct", "staged", "matrices", "search"])
    parser.add_argument("seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--minimal", action="store_true", help="not the device's own target")
    parser.add_argument("--set", type=json.loads, default={}, help="fields of the target")
    parser.add_argument("--compile-only", action="store_true")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(exist_ok=True)
    target = {}
    if not options.minimal:
        target = json.loads(subprocess.check_output(["tospirv-run", "--dump-target"]))
    target |= {"device_kind": "gpu"} | options.set
    (folder / "target.json").write_text(json.dumps(target))

    rng = random.Random(options.seed)
    cases = [Case(rng, number, options.kind, target) for number in range(options.count)]
    arguments = ", ".join(f"{name}: {type_}" for case in cases for name, type_ in case.arguments)
    types = ", ".join(case.type for case in cases)
    body = "".join(case.text for case in cases)
    results = ", ".join(case.result for case in cases)
    program, bundle = folder / "program.mlir", folder / "bundle"
    program.write_text(
        f"func.func @main({arguments}) -> ({types}) {{{body}\n  return {results} : {types}\n}}\n"
    )
    subprocess.run(
        ["tospirv-compile", program, "-o", bundle, f"--target={folder}/target.json"], check=True
    )
    (variant,) = json.loads((bundle / "manifest.json").read_text())["variants"]
    check_kernels(variant["kernels"], cases, options.kind)
    if options.compile_only:
        return
    command = ["tospirv-run", bundle]
    for n, array in enumerate(array for case in cases for array in case.inputs):
        np.save(folder / f"input{n}.npy", array)
        command.append(f"--input={folder}/input{n}.npy")
    command += [f"--output={folder}/output{n}.npy" for n in range(len(cases))]
    subprocess.run(command, check=True)
    for n, case in enumerate(cases):
        actual = np.load(folder / f"output{n}.npy")
        np.testing.assert_allclose(
            actual, case.expected, rtol=0, atol=1e-5 * case.has_sine, err_msg=case.text
        )


if __name__ == "__main__":
    main()
