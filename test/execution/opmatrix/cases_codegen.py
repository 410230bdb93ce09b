"""Linalg ops on the tile of one invocation, and tensors that are only read.

The expected values come from numpy, which shares no code with either expansion.
"""

import math

import numpy as np

from kernel import ITEMS, idiom

# ---- linalg -----------------------------------------------------------------


def tiles(name, types, body, model, ins="", **options):
    """A case whose operands are tiles. The keyword `a=(2, 3)` makes a buffer %a of one such tile
    for each item. In `body`, `%A` is the item's own, and `$A` its type."""
    shapes = {key: options.pop(key) for key in "abc" if key in options}
    elements = options.pop("elements", {})
    lines = []
    for key, shape in shapes.items():
        element = elements.get(key, "T")
        dims = "".join(f"{size}x" for size in shape)
        strides = [math.prod(shape[n + 1 :]) for n in range(len(shape))]
        tile = f"memref<{dims}{element}, strided<{strides}, offset: ?> @SB>"
        ins += f" {key}:[{ITEMS}x{dims}{element}]"
        lines.append(
            f"%{key.upper()} = memref.subview %{key}[%i{', 0' * len(shape)}] {[1, *shape]} "
            f"{[1] * (len(shape) + 1)} : ${key} to {tile}"
        )
        body = body.replace(f"${key.upper()}", tile)
    idiom(name, types, ins, "\n".join([*lines, body]), model=model, cpu=False, **options)


def maps(*texts):
    return "indexing_maps = [" + ", ".join(f"affine_map<{text}>" for text in texts) + "]"


def product(a, b, c):
    return {"c": c + a @ b}


def windows(a, rows, columns, stride=1, dilation=1):
    """Yields each position in a filter, and the pixels of `a` that it meets."""
    for y in range(2):
        for x in range(2):
            part = a[:, :, y * dilation :: stride, x * dilation :: stride]
            yield y, x, part[:, :, :rows, :columns]


def softmax(x, axis):
    weights = np.exp(x - x.max(axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def sum_in_halves(a, c):
    total = c.astype(np.float16)
    for term in a.T:
        total = total + term.astype(np.float16)
    return {"c": total.astype(float)}


def add_to_first(c):
    c = c.copy()
    for n in range(c.shape[1]):
        c[:, 0] += c[:, n]
    return {"c": c}


BINARY = "ins(%A, %B : $A, $B) outs(%C : $C)"
tiles(
    "linalg.fill",
    "f32 i8 i64",
    "linalg.fill ins(%x : T) outs(%C : $C)",
    lambda x, c: {"c": np.broadcast_to(x[:, None, None], c.shape)},
    "x:T",
    c=(2, 3),
)
tiles(
    "linalg.fill.rank_0",
    "f16",
    "linalg.fill ins(%x : T) outs(%C : $C)",
    lambda x, c: {"c": x},
    "x:T",
    c=(),
)
tiles(
    "linalg.copy",
    "f32 i1 bf16 f64",
    "linalg.copy ins(%A : $A) outs(%C : $C)",
    lambda a, c: {"c": a},
    a=(2, 3),
    c=(2, 3),
)
tiles(
    "linalg.copy.unsigned",
    "i8",
    "linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%A : $A) outs(%C : $C)",
    lambda a, c: {"c": a & 255},
    a=(5,),
    c=(5,),
    elements={"c": "i32"},
)
tiles(
    "linalg.transpose",
    "f32 i16",
    "linalg.transpose ins(%A : $A) outs(%C : $C) permutation = [1, 2, 0]",
    lambda a, c: {"c": a.transpose(0, 2, 3, 1)},
    a=(2, 3, 4),
    c=(3, 4, 2),
)
tiles(
    "linalg.broadcast",
    "f32",
    "linalg.broadcast ins(%A : $A) outs(%C : $C) dimensions = [1]",
    lambda a, c: {"c": np.broadcast_to(a[:, :, None], c.shape)},
    a=(2,),
    c=(2, 3),
)
tiles(
    "linalg.map",
    "f32 i8",
    "linalg.map { SUB } " + BINARY,
    lambda a, b, c: {"c": a - b},
    a=(3,),
    b=(3,),
    c=(3,),
)
tiles(
    "linalg.elementwise",
    "f32",
    "linalg.elementwise kind=#linalg.elementwise_kind<mul> "
    + maps("(m, n) -> (n, m)", "(m, n) -> (n)", "(m, n) -> (m, n)")
    + " "
    + BINARY,
    lambda a, b, c: {"c": a.transpose(0, 2, 1) * b[:, None]},
    a=(3, 2),
    b=(3,),
    c=(2, 3),
)
for axis in (0, 1):
    tiles(
        f"linalg.reduce.dimension_{axis}",
        "f32 i8",
        f"linalg.reduce {{ ADD }} ins(%A : $A) outs(%C : $C) dimensions = [{axis}]",
        lambda a, c, axis=axis: {"c": c + a.sum(axis + 1)},
        a=(3, 3),
        c=(3,),
    )
# Each partial sum is rounded to f16, as if it had been stored. The terms are exact in f32.
tiles(
    "linalg.reduce.rounds_each_step",
    "f16",
    "linalg.reduce { ADD } ins(%A : $A) outs(%C : $C) dimensions = [0]",
    sum_in_halves,
    a=(9,),
    c=(),
    gen={"a": [1.0, 1.0, 3.0], "c": [2048.0, 2046.0]},
)
tiles(
    "linalg.reduce.maybe_empty",
    "f32 i8",
    """
    %part = memref.subview %A[0, 0] [2, %n] [1, 1] : $A to memref<2x?xT, strided<[3, 1], offset: ?> @SB>
    linalg.reduce { ADD } ins(%part : memref<2x?xT, strided<[3, 1], offset: ?> @SB>) outs(%C : $C) dimensions = [1]""",
    lambda n, a, c: {"c": c + (a * (np.arange(3) < n[:, None, None]).astype(int)).sum(2)},
    "n:index:0..3",
    a=(2, 3),
    c=(2,),
)
tiles(
    "linalg.reduce.into_its_input",
    "i32",
    """
    %first = memref.subview %C[0] [1] [1] : $C to memref<T, strided<[], offset: ?> @SB>
    %again = memref.subview %C[0] [3] [1] : $C to memref<3xT, strided<[1], offset: ?> @SB>
    linalg.reduce { ADD } ins(%again : $C) outs(%first : memref<T, strided<[], offset: ?> @SB>) dimensions = [0]
    linalg.generic {"""
    + maps("(n) -> (2 - n)", "(n) -> (n)", "(n) -> ()")
    + """, iterator_types = ["reduction"]} ins(%again, %again : $C, $C) outs(%first : memref<T, strided<[], offset: ?> @SB>) {
    ^bb0(%x: T, %unused: T, %sum: T):
      %next = ADD %sum, %x : T
      linalg.yield %next : T
    }""",
    lambda c: {"c": np.column_stack([2 * (add_to_first(c)["c"].sum(1)), c[:, 1:]])},
    c=(3,),
)
tiles(
    "linalg.matmul", "f32 i8 i64", "linalg.matmul " + BINARY, product, a=(2, 3), b=(3, 4), c=(2, 4)
)
tiles(
    "linalg.matmul.widening",
    "i8",
    "linalg.matmul " + BINARY,
    product,
    a=(2, 3),
    b=(3, 2),
    c=(2, 2),
    elements={"c": "i32"},
)
tiles(
    "linalg.batch_reduce_matmul",
    "f32",
    "linalg.batch_reduce_matmul " + BINARY,
    lambda a, b, c: {"c": c + (a @ b).sum(1)},
    a=(2, 2, 3),
    b=(2, 3, 2),
    c=(2, 2),
)
tiles(
    "linalg.dot",
    "f32 i16",
    "linalg.dot " + BINARY,
    lambda a, b, c: {"c": c + (a * b).sum(1)},
    a=(5,),
    b=(5,),
    c=(),
)
tiles(
    "linalg.conv_2d_nhwc_hwcf",
    "f32",
    "linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, "
    "dilations = dense<3> : tensor<2xi64>} " + BINARY,
    lambda a, b, c: {
        "c": c + sum(part @ b[:, None, None, y, x] for y, x, part in windows(a, 2, 2, 2, 3))
    },
    a=(1, 6, 6, 2),
    b=(2, 2, 2, 3),
    c=(1, 2, 2, 3),
)
tiles(
    "linalg.pooling_nhwc_max",
    "f32 i8",
    "linalg.pooling_nhwc_max " + BINARY,
    lambda a, b, c: {"c": np.maximum.reduce([c, *(part for _, _, part in windows(a, 2, 3))])},
    a=(1, 3, 4, 2),
    b=(2, 2),
    c=(1, 2, 3, 2),
)
tiles(
    "linalg.index",
    "i32",
    "linalg.generic {"
    + maps("(m, n) -> ((m * 3 + n) floordiv 2, n mod 2)", "(m, n) -> ()", "(m, n) -> (m, n)")
    + """, iterator_types = ["parallel", "parallel"]} ins(%A, %x : $A, T) outs(%C : $C) {
    ^bb0(%element: T, %scalar: T, %old: T):
      %m = linalg.index 0 : index
      %row = arith.index_cast %m : index to T
      %scaled = MUL %row, %scalar : T
      %new = ADD %element, %scaled : T
      linalg.yield %new : T
    }""",
    lambda x, a, c: {
        "c": np.stack([a[:, (m * 3 + n) // 2, n % 2] + m * x for m, n in np.ndindex(2, 3)], 1)
    },
    "x:T",
    a=(3, 2),
    c=(2, 3),
)
tiles(
    "linalg.generic.two_results",
    "f32 i64",
    "linalg.generic {"
    + maps("(n) -> (n)", "(n) -> ()", "(n) -> ()")
    + """, iterator_types = ["reduction"]} ins(%A : $A) outs(%B, %C : $B, $C) {
    ^bb0(%x: T, %least: T, %where: i32):
      %n = linalg.index 0 : index
      %here = arith.index_cast %n : index to i32
      %less = LESS %x, %least : T
      %value = arith.select %less, %x, %least : T
      %place = arith.select %less, %here, %where : i32
      linalg.yield %value, %place : T, i32
    }""",
    lambda a, b, c: {"b": np.minimum(a.min(1), b), "c": np.where(a.min(1) < b, a.argmin(1), c)},
    a=(5,),
    b=(),
    c=(),
    elements={"c": "i32"},
)
tiles(
    "linalg.softmax",
    "f32 f16",
    "linalg.softmax dimension(1) ins(%A : $A) outs(%C : $C)",
    lambda a, c: {"c": softmax(a, 2)},
    a=(2, 3, 2),
    c=(2, 3, 2),
    tol="explog",
)
tiles(
    "linalg.softmax.in_place",
    "f32",
    "linalg.softmax dimension(0) ins(%C : $C) outs(%C : $C)",
    lambda c: {"c": softmax(c, 1)},
    c=(5,),
    gen={"c": [-200.0, 200.0, 199.0, 0.0]},
    tol="explog",
)

# ---- temporaries of tiles at an edge ----------------------------------------

idiom(
    "memref.alloc.edge_tile",
    "f32 i8",
    "n:index:1..200 x:T",
    """
    %block = affine.min affine_map<(id)[n] -> (n - id, 30)>(%i)[%n]
    %share = affine.min affine_map<()[b] -> (b, b ceildiv 8)>()[%block]
    %rows = affine.max affine_map<()[s] -> (1, s)>()[%share]
    %t = memref.alloc(%rows) : memref<?xT>
    %r = memref.dim %t, %c0 : memref<?xT>
    %columns = affine.apply affine_map<()[r] -> (2 * r - 1)>()[%r]
    %u = memref.alloc(%rows, %columns) : memref<?x?xT>
    %s = memref.dim %u, %c1 : memref<?x?xT>
    linalg.fill ins(%x : T) outs(%u : memref<?x?xT>)
    linalg.fill ins(%k0 : T) outs(%t : memref<?xT>)
    linalg.reduce { ADD } ins(%u : memref<?x?xT>) outs(%t : memref<?xT>) dimensions = [1]
    %last = arith.subi %r, %c1 : index
    %v = memref.load %t[%last] : memref<?xT>""",
    "r:index s:index v:T",
    model=lambda n, x: [
        rows := np.clip(-((np.arange(ITEMS) - n) // 8), 1, 4),
        2 * rows - 1,
        (2 * rows - 1) * x,
    ],
    cpu=False,
)
idiom(
    "memref.alloca.sized_by_loop",
    "index",
    "x:T:0..99",
    """
    %r = scf.for %j = %c0 to %c5 step %c1 iter_args(%sum = %x) -> index {
      %size = arith.subi %c5, %j : index
      %t = memref.alloca(%size) : memref<?xindex>
      %last = arith.subi %size, %c1 : index
      %rows = memref.dim %t, %c0 : memref<?xindex>
      memref.store %rows, %t[%last] : memref<?xindex>
      %y = memref.load %t[%last] : memref<?xindex>
      %next = arith.addi %sum, %y : index
      scf.yield %next : index
    }""",
    "r:T",
)

# ---- tensor -----------------------------------------------------------------

TABLE = np.array([[3, -1, 4], [-5, 9, 2]], object)
PLACE = "m:index:0..1 n:index:0..2"


def lookup(name, types, ins, body, model, outs="r:T"):
    """A case that reads TABLE, as `%t`."""
    for t in types.split():
        values = TABLE.astype(float if "f" in t else int).tolist()
        constant = f"%t = arith.constant dense<{values}> : tensor<2x3xT>\n"
        idiom(name, t, ins, constant + body, outs, model=model, cpu=False)


def ints(*arrays):
    return tuple(array.astype(int) for array in arrays)


lookup(
    "tensor.extract",
    "f32 f16 bf16 f64 i8 i16 i64 index",
    PLACE,
    "%r = tensor.extract %t[%m, %n] : tensor<2x3xT>",
    lambda m, n: [TABLE[ints(m, n)]],
)
idiom(
    "tensor.extract",
    "i1",
    "n:index:0..2",
    """
    %t = arith.constant dense<[true, false, true]> : tensor<3xT>
    %r = tensor.extract %t[%n] : tensor<3xT>""",
    "r:T",
    model=lambda n: [(n != 1).astype(int)],
    cpu=False,
)
idiom(
    "tensor.extract.complex",
    "f32",
    "n:index:0..1",
    """
    %t = arith.constant dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<T>>
    %r = tensor.extract %t[%n] : tensor<2xcomplex<T>>""",
    "r:cxT",
    model=lambda n: [np.array([[1.0, 2.0], [3.0, 4.0]])[ints(n)]],
    cpu=False,
)
lookup(
    "tensor.extract.constant_index",
    "f32",
    "n:index:0..2",
    """
    %one = arith.constant dense<7.0> : tensor<T>
    %all = arith.constant dense<0.5> : tensor<1000x1000xT>
    %r = tensor.extract %t[%c1, %c0] : tensor<2x3xT>
    %s = tensor.extract %one[] : tensor<T>
    %u = tensor.extract %all[%n, %i] : tensor<1000x1000xT>""",
    lambda n: [np.full(ITEMS, value) for value in (-5, 7, 0.5)],
    "r:T s:T u:T",
)
lookup(
    "tensor.extract_slice",
    "f32",
    "m:index:0..1 n:index:0..1",
    """
    %size = arith.addi %n, %c1 : index
    %row = tensor.extract_slice %t[%m, 0] [1, %size] [1, 2] : tensor<2x3xT> to tensor<?xT>
    %r = tensor.extract %row[%n] : tensor<?xT>
    %s = tensor.dim %row, %c0 : tensor<?xT>""",
    lambda m, n: [TABLE[ints(m, 2 * n)], n + 1],
    "r:T s:index",
)
lookup(
    "tensor.collapse_shape",
    "i32",
    PLACE,
    """
    %any = tensor.cast %t : tensor<2x3xT> to tensor<?x?xT>
    %flat = tensor.collapse_shape %any [[0, 1]] : tensor<?x?xT> into tensor<?xT>
    %tall = tensor.expand_shape %flat [[0, 1]] output_shape [%c3, 2] : tensor<?xT> into tensor<?x2xT>
    %r = tensor.extract %tall[%n, %m] : tensor<?x2xT>
    %s = tensor.dim %flat, %c0 : tensor<?xT>
    %u = tensor.dim %tall, %m : tensor<?x2xT>
    %v = tensor.rank %any : tensor<?x?xT>""",
    lambda m, n: [TABLE.reshape(3, 2)[ints(n, m)], 0 * m + 6, 3 - m, 0 * m + 2],
    "r:T s:index u:index v:index",
)
lookup(
    "tensor.insert",
    "f32 i8",
    PLACE + " x:T p:i1",
    """
    %changed = tensor.insert %x into %t[%c1, %c2] : tensor<2x3xT>
    %chosen = arith.select %p, %changed, %t : tensor<2x3xT>
    %r = tensor.extract %chosen[%m, %n] : tensor<2x3xT>""",
    lambda m, n, x, p: [np.where((p != 0) & (m == 1) & (n == 2), x, TABLE[ints(m, n)])],
)
lookup(
    "tensor.generate",
    "f32",
    PLACE,
    """
    %transposed = tensor.generate %c3 {
    ^bb0(%row: index, %column: index):
      %x = tensor.extract %t[%column, %row] : tensor<2x3xT>
      tensor.yield %x : T
    } : tensor<?x2xT>
    %r = tensor.extract %transposed[%n, %m] : tensor<?x2xT>
    %s = tensor.dim %transposed, %c0 : tensor<?x2xT>""",
    lambda m, n: [TABLE[ints(m, n)], 0 * m + 3],
    "r:T s:index",
)
idiom(
    "tensor.from_elements",
    "f32 i16 f64",
    PLACE + " x:T y:T",
    """
    %t = tensor.from_elements %x, %y, %k1, %k2, %y, %x : tensor<2x3xT>
    %r = tensor.extract %t[%m, %n] : tensor<2x3xT>
    %s = tensor.extract %t[%c1, %c1] : tensor<2x3xT>""",
    "r:T s:T",
    model=lambda m, n, x, y: [np.choose(*ints(m * 3 + n), [x, y, 1, 2, y, x]), y],
    cpu=False,
)
idiom(
    "tensor.splat",
    "f32",
    "n:index:1..9 x:T",
    """
    %t = tensor.splat %x[%n] : tensor<2x?xT>
    %r = tensor.extract %t[%c1, %c0] : tensor<2x?xT>
    %s = tensor.dim %t, %c1 : tensor<2x?xT>""",
    "r:T s:index",
    model=lambda n, x: [x, n],
    cpu=False,
)
