"""Runs Linalg ops under random strategies, and compares with numpy.

The inputs are small whole numbers, so every order of summation is exact. A right result alone
would not show that a strategy was followed, so each kernel is also held against its strategy.
"""

import argparse
import dataclasses
import json
import math
import pathlib
import random
import re
import subprocess

import numpy as np

NAMES = {"float32": "f32", "float16": "f16", "int8": "i8", "int32": "i32"}


@dataclasses.dataclass
class Op:
    """`maps` name loops by letter; those that the last one lacks are reduced."""

    loops: str
    maps: list[str]
    body: str
    reference: object
    dtypes: tuple = (np.float32, np.float32, np.float32)


def convolve(x, w, out):
    windows = np.lib.stride_tricks.sliding_window_view(x, w.shape[2], axis=1)[:, ::2]
    return out + np.einsum("cwr,fcr->fw", windows, w)


def multiply_add(source, result):
    extend = "arith.extf" if result == "f32" else "arith.extsi"
    kind = "f" if result == "f32" else "i"
    x, y, lines = "%a", "%b", ""
    if source != result:
        x, y = "%x", "%y"
        pairs = [(x, "%a"), (y, "%b")]
        lines = "".join(f"{w} = {extend} {n} : {source} to {result}\n" for w, n in pairs)
    return (
        f"{lines}%p = arith.mul{kind} {x}, {y} : {result}\n%r = arith.add{kind} %o, %p : {result}"
    )


def product(a, b, out):
    return out + a.astype(out.dtype) @ b.astype(out.dtype)


F32 = multiply_add("f32", "f32")
OPS = [
    Op("mnk", ["m, k", "k, n", "m, n"], F32, product),
    Op("mnk", ["k, m", "n, k", "n, m"], F32, lambda a, b, out: out + b @ a),
    Op(
        "mnk",
        ["m, k", "k, n", "m, n"],
        multiply_add("i8", "i32"),
        product,
        (np.int8, np.int8, np.int32),
    ),
    Op(
        "mnk",
        ["m, k", "k, n", "m, n"],
        multiply_add("f16", "f32"),
        product,
        (np.float16, np.float16, np.float32),
    ),
    Op("fwcr", ["c, w * 2 + r", "f, c, r", "f, w"], F32, convolve),
    Op(
        "mk",
        ["m, k", "k", "m"],
        "%p = arith.subf %a, %b : f32\n%r = arith.maximumf %p, %o : f32",
        lambda a, b, out: np.maximum(out, (a - b).max(1)),
    ),
    Op(
        "mn",
        ["n, m", "n", "m, n"],
        "%p = arith.muli %a, %b : i8\n%r = arith.addi %p, %o : i8",
        lambda a, b, out: a.T * b + out,
        (np.int8, np.int8, np.int8),
    ),
]


MATRIX_OPS = [
    *OPS[2:4],
    Op(
        "fwcr",
        ["c, w * 2 + r", "f, c, r", "f, w"],
        multiply_add("f16", "f32"),
        lambda x, w, out: convolve(x.astype(np.float32), w.astype(np.float32), out),
        (np.float16, np.float16, np.float32),
    ),
    Op(
        "bmnk",
        ["b, k, m", "b, n, k", "b, m, n"],
        multiply_add("i8", "i32"),
        lambda a, b, out: out + np.einsum("bkm,bnk->bmn", a, b, dtype=np.int32),
        (np.int8, np.int8, np.int32),
    ),
]


def write_strategy(tile, axes, tail):
    listed = ", ".join(f"<loops = {loops}, invocations = {count}>" for loops, count in axes)
    return f"#tospirv.strategy<tile = {tile} axes = [{listed}] {tail}>"


def pick_staged(rng, op, sizes, target):
    parallel = [n for n, loop in enumerate(op.loops) if loop in op.maps[-1]]
    tile = [rng.choice([1, 2, 3] if n in parallel else [1, 4, 6, 8]) for n in range(len(op.loops))]
    if op.loops.endswith("r"):
        tile[-2:] = rng.choice([[1, 2], [2, 3]])
    rng.shuffle(parallel)
    axes = [([loop], rng.choice([2, 3, 8])) for loop in parallel]
    return write_strategy(tile, axes, f"staging = {rng.choice([1, 2])}")


def pick_matrices(rng, op, sizes, target):
    m, n, k = shape = target["matrices"][0]["size"]
    first = int(op.loops.startswith("b"))
    sizes["b"] = 3
    tile = [1] * first + [rng.choice([1, 2]), rng.choice([2, 4]), k * rng.choice([1, 2])]
    if op.loops.endswith("r"):
        tile[-1:] = [k, 3]
    axes = [([first], m), ([first + 1], n // 2)]
    tile[first + 1] *= m * n // 2 // target["subgroup_size"] // 2 or 1
    tile[first] *= 2
    rng.shuffle(axes)
    return write_strategy(tile, axes, f"staging = {rng.choice([1, 2])} matrix = {shape}")


def pick_direct(rng, op, sizes, target):
    subgroup_size = target["subgroup_size"]
    parallel = [n for n, loop in enumerate(op.loops) if loop in op.maps[-1]]
    tile = [rng.choice([1, 1, 2, 3, 4]) for _ in op.loops]
    while math.prod(tile) > 16:  # The driver is slow to compile instrumented loads.
        tile[rng.randrange(len(tile))] = 1
    reduces = len(parallel) < len(op.loops)
    rng.shuffle(parallel)
    tail, size = "", 1
    if reduces and subgroup_size and len(parallel) > 1 and rng.random() < 0.4:
        shared = parallel.pop()
        tile[shared] = subgroup_size
        sizes[op.loops[shared]] += subgroup_size
        axes, tail = [(parallel, subgroup_size * rng.choice([1, 2]))], f"shared_loop = {shared}"
    else:
        if reduces and rng.random() < 0.5:
            size = rng.choice([2, 8, 32])
            tail = f"reducers = {size}"
        groups = rng.choice([[parallel], [parallel[:1]], [[loop] for loop in parallel]])
        axes = [(group, rng.choice([1, 2] if size > 8 else [2, 3, 4])) for group in groups]
    return write_strategy(tile, axes, tail)


def pick_dots(rng, op, sizes, target):
    sizes["k"] = rng.choice([13, 36, 67])
    return write_strategy([2, 2, rng.choice([4, 6, 8])], [([1], 8)], "")


KINDS = {
    "dots": (pick_dots, OPS[2:3]),
    "direct": (pick_direct, OPS),
    "staged": (pick_staged, OPS[:-1]),
    "matrices": (pick_matrices, MATRIX_OPS),
}


def make_case(rng, number, op, pick_strategy, target):
    """Returns the op's arguments, its text, its inputs and its expected result."""
    sizes = {loop: rng.choice([1, 3, 8, 13, 16, 36, 67]) for loop in op.loops}
    sizes["r"] = rng.choice([1, 3])
    strategy = pick_strategy(rng, op, sizes, target)
    sizes["w * 2 + r"] = 2 * (sizes.get("w", 1) - 1) + sizes["r"]
    dynamic = {loop for loop in op.loops if rng.random() < 0.25}
    if pick_strategy is not pick_direct:
        dynamic.discard("r")  # A slab must be known to take it whole.
    arrays, types = [], []
    for dims, dtype in zip((m.split(", ") for m in op.maps), op.dtypes, strict=True):
        shape = [sizes[dim] for dim in dims]
        values = [rng.randint(-9, 9) for _ in range(math.prod(shape))]
        arrays.append(np.array(values, dtype).reshape(shape))
        text = "".join("?x" if dynamic & set(dim) else f"{sizes[dim]}x" for dim in dims)
        types.append(f"tensor<{text}{NAMES[arrays[-1].dtype.name]}>")
    names = [f"%{name}{number}" for name in "abo"]
    a, b, out = (NAMES[array.dtype.name] for array in arrays)
    maps = ", ".join(f"affine_map<({', '.join(op.loops)}) -> ({m})>" for m in op.maps)
    kinds = ["parallel" if loop in op.maps[-1] else "reduction" for loop in op.loops]
    text = f"""
  %r{number} = linalg.generic {{indexing_maps = [{maps}], iterator_types = {json.dumps(kinds)}}}
      ins({names[0]}, {names[1]} : {types[0]}, {types[1]}) outs({names[2]} : {types[2]})
      attrs = {{tospirv.strategy = {strategy}}} {{
  ^bb0(%a: {a}, %b: {b}, %o: {out}):
    {op.body}
    linalg.yield %r : {out}
  }} -> {types[2]}"""
    return list(zip(names, types, strict=True)), text, arrays, op.reference(*arrays)


def check_kernel(kernel, text):
    """Checks that the kernel for the op `text` has the marks of that op's strategy."""
    strategy = re.search(r"#tospirv.strategy<.*>", text)[0]
    invocations = math.prod(map(int, re.findall(r"(?:invocations|reducers) = (\d+)", strategy)))
    uses = kernel["capabilities"]
    marks = {
        # The manifest records only the strategies that the compiler chose.
        "the compiler chose another strategy": "strategy" not in kernel,
        "the workgroup has another size": math.prod(kernel["workgroup_size"]) == invocations,
        "nothing is staged": "staging" not in strategy or kernel["workgroup_memory"] > 0,
        "no load is shared": "shared_loop" not in strategy or "GroupNonUniformShuffle" in uses,
        "there are no matrices": "matrix" not in strategy or "CooperativeMatrixKHR" in uses,
    }
    faults = [fault for fault, holds in marks.items() if not holds]
    assert not faults, f"{kernel['name']} does not follow {strategy}: {', '.join(faults)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("seed")
    parser.add_argument("count", type=int)
    parser.add_argument("--minimal", action="store_true", help="not the device's own target")
    parser.add_argument("--set", type=json.loads, default={}, help="fields of the target")
    parser.add_argument("--compile-only", action="store_true")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(exist_ok=True)
    target = {"subgroup_size": 0}
    if not options.minimal:
        target = json.loads(subprocess.check_output(["tospirv-run", "--dump-target"]))
    target |= options.set
    (folder / "target.json").write_text(json.dumps(target))

    rng = random.Random(options.seed)
    pick, ops = KINDS[options.kind]
    cases = [make_case(rng, n, ops[n % len(ops)], pick, target) for n in range(options.count)]
    arguments = ", ".join(f"{name}: {type_}" for case in cases for name, type_ in case[0])
    types = ", ".join(case[0][-1][1] for case in cases)
    results = ", ".join(f"%r{n}" for n in range(len(cases)))
    body = "".join(case[1] for case in cases)
    program, bundle = folder / "program.mlir", folder / "bundle"
    program.write_text(
        f"func.func @main({arguments}) -> ({types}) {{{body}\n  return {results} : {types}\n}}\n"
    )
    subprocess.run(
        ["tospirv-compile", program, "-o", bundle, f"--target={folder}/target.json"], check=True
    )
    (variant,) = json.loads((bundle / "manifest.json").read_text())["variants"]
    # A fallback's name goes on after the number.
    kernels = [kernel for kernel in variant["kernels"] if kernel["name"][-1].isdigit()]
    for kernel, (_, text, _, _) in zip(kernels, cases, strict=True):
        check_kernel(kernel, text)
    if options.compile_only:
        return
    command = ["tospirv-run", bundle]
    for n, array in enumerate(array for case in cases for array in case[2]):
        np.save(folder / f"input{n}.npy", array)
        command.append(f"--input={folder}/input{n}.npy")
    command += [f"--output={folder}/output{n}.npy" for n in range(len(cases))]
    subprocess.run(command, check=True)
    for n, (_, text, _, expected) in enumerate(cases):
        np.testing.assert_array_equal(np.load(folder / f"output{n}.npy"), expected, err_msg=text)


if __name__ == "__main__":
    main()
