"""The ops of torch-mlir's tm_tensor dialect, beside numpy.

These are the corners of their meaning. scripts/test-pytorch runs what torch-mlir really exports.
TOSPIRV_ALL_SCANS=1 adds more shapes of scatters.
"""

import os

import numpy as np

from runs import Bundle, error_of

RNG = np.random.default_rng(0)


def numbers(*shape, dtype=np.float32):
    return RNG.integers(-9, 10, shape).astype(dtype)


def program(op, inputs, outputs, elements="", body="", yielded=""):
    """A function of one `op`, which takes its operands. Its region takes `elements`."""
    names = [f"%x{n}" for n in range(len(inputs) + len(outputs))]
    arguments = ", ".join(f"{name}: {type_}" for name, type_ in zip(names, inputs + outputs))
    ins = f"ins({', '.join(names[: len(inputs)])} : {', '.join(inputs)})" if inputs else ""
    results, types = ", ".join(f"%y{n}" for n in range(len(outputs))), ", ".join(outputs)
    region = f"{{ ^bb0({elements}): {body} \n tm_tensor.yield %r : {yielded} }}" if body else ""
    return f"""func.func @main({arguments}) -> ({types}) {{
      {results} = tm_tensor.{op} {ins} outs({", ".join(names[len(inputs) :])} : {types})
          {region} -> {types}
      return {results} : {types}
    }}"""


def scan(inclusive, body, matrix="tensor<?x?xi32>", rows="tensor<?xi32>"):
    op = f"scan dimension(1) inclusive({inclusive})"
    return Bundle("scan", program(op, [matrix], [matrix, rows], "%a: i32, %b: i32", body, "i32"))


def test_scan():
    # The accumulator starts an exclusive scan, and ends with the last result of each row.
    bundle = scan("false", "%r = arith.addi %b, %a : i32")
    for length in 20000, 1, 0:
        x, start = numbers(3, length, dtype=np.int32), numbers(3, dtype=np.int32)
        sums = np.concatenate([start[:, None], x], axis=1).cumsum(axis=1)
        bundle.check("main", [x, x, start], [sums[:, :-1], sums[:, max(length - 1, 0)]])
    message = error_of(bundle.command("main", [x, x, start[:2]]))
    assert "tm_tensor.scan: the rows and the accumulator differ in dimension 0" in message, message

    # Neither region is associative, though the second ends in an op that is.
    x = numbers(1, 9000, dtype=np.int32)
    square = "%s = arith.muli %b, %b : i32 \n %r = arith.addi %a, %s : i32"
    for body, terms in ("%r = arith.subi %a, %b : i32", -x), (square, x * x):
        wanted = np.concatenate([x[:, :1], terms[:, 1:]], axis=1).cumsum(axis=1)
        bundle = scan("true", body, "tensor<1x9000xi32>", "tensor<1xi32>")
        bundle.check("main", [x, x, start[:1]], [wanted, wanted[:, -1]])


def test_sort():
    """The order is PyTorch's stable one, in which NaN is the greatest and true is above false."""
    floats = RNG.choice(np.float32([np.nan, -np.inf, np.inf, -0.0, 0.0, 1, 2]), 50)
    ranks = np.where(np.isnan(floats), 9, floats.clip(-5, 5))
    flags, places = floats > 0, np.arange(50)
    for type_, x, keys, comparison in [
        ("f32", floats, ranks, "cmpf ole, %a, %b"),
        ("f32", floats, -ranks, "cmpf olt, %b, %a"),
        ("i1", flags, flags, "cmpi sle, %a, %b"),
    ]:
        elements = f"%a: {type_}, %b: {type_}, %i: i64, %j: i64"
        types = [f"tensor<50x{type_}>", "tensor<50xi64>"]
        body = f"%r = arith.{comparison} : {type_}"
        bundle = Bundle("sort", program("sort dimension(0)", [], types, elements, body, "i1"))
        order = np.argsort(keys, kind="stable")
        bundle.check("main", [x, places], [x[order], order])


def test_top_k():
    """The initial entries compete too, and of equal values the lower index wins."""
    x, best = numbers(40), np.float32([20, 9, -20, -20])
    given, best_at = RNG.permutation(40).astype(np.int32), np.int32([70, 71, 72, 73])
    for indices in [], [given]:
        inputs = ["tensor<40xf32>", "tensor<40xi32>"][: 1 + len(indices)]
        outputs, body = ["tensor<4xf32>", "tensor<4xi32>"], "%r = arith.cmpf ogt, %a, %b : f32"
        text = program("topk dimension(0)", inputs, outputs, "%a: f32, %b: f32", body, "i1")
        values = np.concatenate([best, x])
        places = np.concatenate([best_at, given if indices else np.arange(40)])
        order = np.lexsort([places, -values])[:4]
        wanted = [values[order], places[order]]
        Bundle("top", text).check("main", [x, *indices, best, best_at], wanted)


def test_scatter():
    """The region takes the update first. Windows of any size start at the indices.

    Those repeat although the op says that they are unique, as in torch-mlir's `index_put`.
    """
    body = "%twice = arith.addi %old, %old : i32 \n %r = arith.subi %twice, %new : i32"
    original = numbers(6, 7, 4, dtype=np.int32)
    more = [([1, 0], (4,)), ([0], (1, 7, 4))] if os.environ.get("TOSPIRV_ALL_SCANS") else []
    for dims, window in [*more, ([0], (1, 4)), ([0, 2], (3, 2, 2))]:
        sizes = (1,) * (3 - len(window)) + window
        updates = numbers(20, *window, dtype=np.int32)
        limits = [original.shape[dim] - sizes[dim] + 1 for dim in dims]
        indices = RNG.integers(0, limits, (20, len(dims)), np.int32)
        wanted = original.copy()
        for update, index in zip(updates, indices):
            starts = [dict(zip(dims, index)).get(dim, 0) for dim in range(3)]
            place = tuple(slice(start, start + size) for start, size in zip(starts, sizes))
            wanted[place] = 2 * wanted[place] - update
        map_ = f"{{dimension_map = array<i64: {', '.join(map(str, dims))}>}}"
        inputs = [f"tensor<?x{'x'.join(map(str, window))}xi32>", f"tensor<?x{len(dims)}xi32>"]
        op, elements = f"scatter {map_} unique_indices(true)", "%new: i32, %old: i32"
        bundle = Bundle(
            "scatter", program(op, inputs, ["tensor<6x7x4xi32>"], elements, body, "i32")
        )
        bundle.check("main", [updates, indices, original], [wanted])
    indices[5, 0] = 4
    assert "out of bounds" in error_of(bundle.command("main", [updates, indices, original]))


def test_attention():
    query, key, value = (RNG.random((2, length, 8), np.float32) for length in (5, 7, 7))
    bias = numbers(2, 5, 7)
    bias[1, 2] = -np.inf
    for attributes, scale, mask, type_ in [
        ("", 8**-0.5, bias, "f32"),
        ("{scale = 0.5 : f64}", 0.5, bias > -5, "i1"),
    ]:
        added = mask if type_ == "f32" else np.where(mask, 0, -np.inf)
        weights = np.exp(query @ key.transpose(0, 2, 1) * scale + added)
        wanted = weights @ value / weights.sum(axis=2, keepdims=True).clip(1e-30)
        inputs = [*["tensor<2x?x8xf32>"] * 3, f"tensor<2x?x?x{type_}>"]
        bundle = Bundle("attention", program(f"attention {attributes}", inputs, inputs[:1]))
        bundle.check("main", [query, key, value, mask, query], [wanted], 1e-4)


if __name__ == "__main__":
    test_scan()
    test_sort()
    test_top_k()
    test_scatter()
    test_attention()
