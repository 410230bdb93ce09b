"""Cases for the vector dialect."""

import numpy as np

from kernel import ITEMS, add, idiom


def v(shape, name="T"):
    return f"vector<{shape}{name}>".replace("0dx", "")


def op(name, types, ins, text, out, **options):
    """One op with the single result %r."""
    idiom(
        "vector." + name,
        types,
        ins,
        f"%r = vector.{name.split('.')[0]} {text}",
        "r:" + out,
        **options,
    )


# ---- moving elements --------------------------------------------------------

for shape in ("0dx", "1x", "3x", "8x", "2x3x"):
    op(f"broadcast.scalar_to_{shape[:-1]}", "f32", "a:T", f"%a : T to {v(shape)}", shape + "T")
op("broadcast.scalar_to_4", "i1 i8 i64 f16 index", "a:T", "%a : T to vector<4xT>", "4xT")
for source, result in (("3x", "2x3x"), ("1x", "4x"), ("2x1x", "2x3x"), ("0dx", "4x")):
    op(
        f"broadcast.{source[:-1]}_to_{result[:-1]}",
        "i32",
        f"a:{source}T",
        f"%a : {v(source)} to {v(result)}",
        result + "T",
    )

for shape, last in (("1x", 0), ("4x", 3), ("5x", 4), ("8x", 7)):
    types = "i32 i8 f16 i64" if last == 3 else "f32"
    op(
        f"extract.dynamic_{shape[:-1]}",
        types,
        f"a:{shape}T n:index:0..{last}",
        f"%a[%n] : T from {v(shape)}",
        "T",
    )
    op(
        f"insert.dynamic_{shape[:-1]}",
        types,
        f"a:{shape}T x:T n:index:0..{last}",
        f"%x, %a[%n] : T into {v(shape)}",
        shape + "T",
    )
op("extract.row", "f32", "a:2x3xT", "%a[1] : vector<3xT> from vector<2x3xT>", "3xT")
op("extract.dynamic_2x3", "f32", "a:2x3xT n:index:0..2", "%a[1, %n] : T from vector<2x3xT>", "T")
op(
    "extract.dynamic_row",
    "f32",
    "a:2x3xT n:index:0..1",
    "%a[%n] : vector<3xT> from vector<2x3xT>",
    "3xT",
    cpu=False,
    model=lambda a, n: [a[np.arange(ITEMS), n.astype(int)]],
)
op("insert.static", "f32 i1", "a:3xT x:T", "%x, %a[1] : T into vector<3xT>", "3xT")
op("insert.0d", "f32", "a:0dxT x:T", "%x, %a[] : T into vector<T>", "0dxT")
op("insert.row", "f32", "a:2x3xT x:3xT", "%x, %a[1] : vector<3xT> into vector<2x3xT>", "2x3xT")
op("from_elements", "i32 bf16", "a:T b:T", "%b, %a, %b : vector<3xT>", "3xT")
for shape, count in (("3x", 3), ("8x", 8), ("2x3x", 6)):
    idiom(
        f"vector.to_elements.{shape[:-1]}",
        "f32",
        f"a:{shape}T b:{shape}T",
        f"""
        %x = ADD %a, %b : {v(shape)}
        %e:{count} = vector.to_elements %x : {v(shape)}
        %r = SUB %e#0, %e#{count - 1} : T""",
        "r:T",
    )

op(
    "extract_strided_slice.1d",
    "f32 i8",
    "a:4xT",
    "%a {offsets = [1], sizes = [2], strides = [1]} : vector<4xT> to vector<2xT>",
    "2xT",
)
op(
    "extract_strided_slice.8",
    "f32",
    "a:8xT",
    "%a {offsets = [2], sizes = [5], strides = [1]} : vector<8xT> to vector<5xT>",
    "5xT",
)
op(
    "extract_strided_slice.2d",
    "i32",
    "a:3x4xT",
    "%a {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x4xT> to vector<2x2xT>",
    "2x2xT",
)
op(
    "insert_strided_slice.1d",
    "f32 i8",
    "a:2xT b:4xT",
    "%a, %b {offsets = [1], strides = [1]} : vector<2xT> into vector<4xT>",
    "4xT",
)
op(
    "insert_strided_slice.1_into_4",
    "f32",
    "a:1xT b:4xT",
    "%a, %b {offsets = [2], strides = [1]} : vector<1xT> into vector<4xT>",
    "4xT",
)
op(
    "insert_strided_slice.2d",
    "i32",
    "a:2x2xT b:3x4xT",
    "%a, %b {offsets = [1, 2], strides = [1, 1]} : vector<2x2xT> into vector<3x4xT>",
    "3x4xT",
)

for name, types, left, right, mask, result in (
    ("4", "f32 i8 i64", "4x", "4x", [7, 0, 5, 2], "4x"),
    ("mixed", "f32", "1x", "3x", [3, 0], "2x"),
    ("to_1", "f32", "2x", "2x", [2], "1x"),
    ("8", "f32", "8x", "5x", [12, 0, 7, 8, 3], "5x"),
    ("2d", "i32", "2x3x", "1x3x", [2, 0], "2x3x"),
):
    op(
        "shuffle." + name,
        types,
        f"a:{left}T b:{right}T",
        f"%a, %b {mask} : {v(left)}, {v(right)}",
        result + "T",
    )
idiom(
    "vector.shuffle.poison_lane",
    "f32",
    "a:2xT b:2xT n:index",
    """
    %x = vector.shuffle %a, %b [3, -1, 0] : vector<2xT>, vector<2xT>
    %r = vector.extract %x[%n] : T from vector<3xT>""",
    "r:T",
    gen={"n": [0, 2]},
)
for half, whole in (("1x", "2x"), ("2x", "4x"), ("4x", "8x"), ("2x2x", "2x4x")):
    op(
        f"interleave.{half[:-1]}",
        "f32",
        f"a:{half}T b:{half}T",
        f"%a, %b : {v(half)} -> {v(whole)}",
        whole + "T",
    )
    idiom(
        f"vector.deinterleave.{whole[:-1]}",
        "i32",
        f"a:{whole}T",
        f"%r, %s = vector.deinterleave %a : {v(whole)} -> {v(half)}",
        f"r:{half}T s:{half}T",
    )
for source, result in (
    ("2x3x", "6x"),
    ("4x", "2x2x"),
    ("2x3x", "3x2x"),
    ("1x4x", "4x"),
    ("0dx", "1x"),
):
    op(
        f"shape_cast.{source[:-1]}_to_{result[:-1]}",
        "f32",
        f"a:{source}T",
        f"%a : {v(source)} to {v(result)}",
        result + "T",
    )
op("transpose.2x3", "f32 i8", "a:2x3xT", "%a, [1, 0] : vector<2x3xT> to vector<3x2xT>", "3x2xT")
op(
    "transpose.3d",
    "i32",
    "a:2x3x2xT",
    "%a, [2, 0, 1] : vector<2x3x2xT> to vector<2x2x3xT>",
    "2x2x3xT",
)
for source, result in (
    ("4xf32", "4xi32"),
    ("4xi8", "1xi32"),
    ("1xi32", "4xi8"),
    ("2xi32", "4xi16"),
    ("4xf16", "2xi32"),
    ("2xi64", "4xi32"),
    ("2xi32", "8xi8"),
    ("8xi1", "1xi8"),
    ("1xi32", "8xi4"),
    ("2x2xi16", "2x1xi32"),
    ("0dxf32", "0dxi32"),
):
    add(
        f"vector.bitcast/{source}-{result}",
        f"a:{source}:any",
        f"%r = vector.bitcast %a : {v('', source)} to {v('', result)}",
        "r:" + result,
    )
for shape in ("1x", "4x", "8x"):
    op(f"step.{shape[:-1]}", "index", "", f": {v(shape)}", shape + "T")

# ---- masks ------------------------------------------------------------------

for shape, bounds, sizes in (("4x", "%n", [3]), ("8x", "%n", [5]), ("2x3x", "%m, %n", [1, 2])):
    widen = f"\n%r = arith.extui %p : {v(shape, 'i1')} to {v(shape, 'i32')}"
    idiom(
        f"vector.create_mask.{shape[:-1]}",
        "i32",
        "n:index:-2..9 m:index:-1..3",
        f"%p = vector.create_mask {bounds} : {v(shape, 'i1')}" + widen,
        f"r:{shape}i32",
    )
    idiom(
        f"vector.constant_mask.{shape[:-1]}",
        "i32",
        "",
        f"%p = vector.constant_mask {sizes} : {v(shape, 'i1')}" + widen,
        f"r:{shape}i32",
    )
idiom(
    "vector.mask.reduction",
    "i32 f32",
    "a:4xT p:4xi1",
    """
    %r = vector.mask %p {
      %x = vector.reduction <add>, %a : vector<4xT> into T
      vector.yield %x : T
    } : vector<4xi1> -> T""",
    "r:T",
)
idiom(
    "vector.mask.transfer_read",
    "f32",
    "p:4xi1 x:T m:[64x8xT]",
    """
    %r = vector.mask %p { vector.transfer_read %m[%i, %c2], %x : $m, vector<4xT> } : vector<4xi1> -> vector<4xT>
    """,
    "r:4xT",
)
idiom(
    "vector.mask.transfer_write",
    "f32",
    "p:4xi1 a:4xT m:[64x8xT]",
    "vector.mask %p { vector.transfer_write %a, %m[%i, %c2] : vector<4xT>, $m } : vector<4xi1>",
)

# ---- arithmetic -------------------------------------------------------------

for shape, types in (("4x", "f32 f16 f64"), ("1x", "f32"), ("8x", "f32"), ("2x3x", "f32")):
    op(
        f"fma.{shape[:-1]}",
        types,
        f"a:{shape}T b:{shape}T c:{shape}T",
        f"%a, %b, %c : {v(shape)}",
        shape + "T",
    )
for kind in "add mul minsi minui maxsi maxui and or xor".split():
    op(
        "reduction." + kind,
        "i32 i8r" + " i1" * (kind in ("and", "or")) + " i64" * (kind == "add"),
        "a:4xT",
        f"<{kind}>, %a : vector<4xT> into T",
        "T",
    )
for kind, how in (
    ("add", "small"),
    ("mul", "factor"),
    ("minnumf", "special"),
    ("maxnumf", "special"),
    ("minimumf", "special"),
    ("maximumf", "special"),
):
    op(
        f"reduction.{kind}_acc",
        "f32" + " f16" * (kind in ("add", "maximumf")),
        f"a:3xT:{how} x:T:{how}",
        f"<{kind}>, %a, %x : vector<3xT> into T",
        "T",
    )
for shape in ("1x", "5x", "8x"):
    op(f"reduction.add_{shape[:-1]}", "f32", f"a:{shape}T", f"<add>, %a : {v(shape)} into T", "T")
idiom(
    "vector.reduction.dot",
    "f32 i32",
    "a:4xT b:4xT",
    """
    %x = MUL %a, %b : vector<4xT>
    %r = vector.reduction <add>, %x : vector<4xT> into T""",
    "r:T",
)
idiom(
    "vector.reduction.widened_dot",
    "i8",
    "a:4xT b:4xT",
    """
    %x = arith.extsi %a : vector<4xT> to vector<4xi32>
    %y = arith.extui %b : vector<4xT> to vector<4xi32>
    %z = arith.muli %x, %y : vector<4xi32>
    %r = vector.reduction <add>, %z : vector<4xi32> into i32""",
    "r:i32",
)
op(
    "multi_reduction.inner",
    "f32 i8r",
    "a:2x3xT x:2xT",
    "<add>, %a, %x [1] : vector<2x3xT> to vector<2xT>",
    "2xT",
)
op(
    "multi_reduction.outer",
    "i32",
    "a:2x3xT x:3xT",
    "<maxui>, %a, %x [0] : vector<2x3xT> to vector<3xT>",
    "3xT",
)
op(
    "multi_reduction.all",
    "f32",
    "a:2x3xT:factor x:T",
    "<mul>, %a, %x [0, 1] : vector<2x3xT> to T",
    "T",
)
op(
    "multi_reduction.3d",
    "f32",
    "a:2x3x2xT x:3xT",
    "<minimumf>, %a, %x [0, 2] : vector<2x3x2xT> to vector<3xT>",
    "3xT",
)
op("outerproduct", "f32 i32", "a:2xT b:3xT", "%a, %b : vector<2xT>, vector<3xT>", "2x3xT")
op(
    "outerproduct.acc_max",
    "i32",
    "a:2xT b:3xT x:2x3xT",
    "%a, %b, %x {kind = #vector.kind<maxsi>} : vector<2xT>, vector<3xT>",
    "2x3xT",
)
op("outerproduct.axpy", "f32", "a:4xT b:T x:4xT", "%a, %b, %x : vector<4xT>, T", "4xT")


def contract(name, types, dims, maps, left, right, result, into="T", **options):
    letters = ", ".join(dims)
    maps = [", ".join(m) for m in maps.split(",")]
    kinds = ", ".join('"parallel"' if d in maps[2] else '"reduction"' for d in dims)
    maps = ", ".join(f"affine_map<({letters}) -> ({m})>" for m in maps)
    op(
        "contract." + name,
        types,
        f"a:{left}T b:{right}T x:{result}{into}",
        f"{{indexing_maps = [{maps}], iterator_types = [{kinds}]}} %a, %b, %x : "
        f"{v(left)}, {v(right)} into {v(result, into) if result else into}",
        result + into,
        **options,
    )


contract("dot", "f32 i32", "k", "k,k,", "4x", "4x", "")
contract("matvec", "f32", "mk", "mk,k,m", "2x3x", "3x", "2x")
contract("matmul", "f32 i32 f16", "mnk", "mk,kn,mn", "2x3x", "3x2x", "2x2x")
contract("matmul_transposed", "f32", "mnk", "km,nk,mn", "3x2x", "4x3x", "2x4x")
contract("batch", "f32", "bmnk", "bmk,bkn,bmn", "2x2x2x", "2x2x2x", "2x2x2x")
for narrow, wide in (("i8", "i32"), ("f16", "f32")):
    contract(
        "widening",
        narrow,
        "mnk",
        "mk,kn,mn",
        "2x4x",
        "4x2x",
        "2x2x",
        wide,
        cpu=False,
        model=lambda a, b, x: [a @ b + x],
    )


def exclusive_sums(a, x):
    sums = np.cumsum(np.concatenate([x[:, None], a[:, :-1]], 1), 1)
    return [sums, sums[:, -1]]


idiom(
    "vector.scan.inclusive",
    "i32 f32",
    "a:2x3xT",
    """
    %zero = vector.broadcast %k0 : T to vector<2xT>
    %r, %s = vector.scan <add>, %a, %zero {inclusive = true, reduction_dim = 1 : i64} : vector<2x3xT>, vector<2xT>
    """,
    "r:2x3xT s:2xT",
    cpu=False,
    model=lambda a: [np.cumsum(a, 2), a.sum(2)],
)
idiom(
    "vector.scan.exclusive",
    "i32",
    "a:3x2xT x:2xT",
    """
    %r, %s = vector.scan <add>, %a, %x {inclusive = false, reduction_dim = 0 : i64} : vector<3x2xT>, vector<2xT>
    """,
    "r:3x2xT",
    cpu=False,
    model=exclusive_sums,
)

# ---- memory -----------------------------------------------------------------

ROW = "m:[64x12xT] n:index:0..4"
for shape, types in (("4x", "f32 i8 f16 i64"), ("1x", "f32"), ("3x", "f32"), ("8x", "f32")):
    op(f"load.{shape[:-1]}", types, ROW, f"%m[%i, %n] : $m, {v(shape)}", shape + "T")
    idiom(
        f"vector.store.{shape[:-1]}",
        types,
        f"{ROW} a:{shape}T",
        f"vector.store %a, %m[%i, %n] : $m, {v(shape)}",
    )
op(
    "load.2x3",
    "f32",
    "m:[64x3x4xT]",
    "%m[%i, %c1, %c1] : $m, vector<2x3xT>",
    "2x3xT",
    cpu=False,
    model=lambda m: [m[:, 1:, 1:]],
)
idiom(
    "vector.store.2x3",
    "f32",
    "m:[64x2x4xT] a:2x3xT",
    "vector.store %a, %m[%i, %c0, %c1] : $m, vector<2x3xT>",
    cpu=False,
    model=lambda m, a: {"m": np.concatenate([m[:, :, :1], a], 2)},
)

for shape, types in (("4x", "f32 i8"), ("8x", "i32")):
    ins, tag, mask = f"{ROW} p:{shape}i1 a:{shape}T", shape[:-1], v(shape, "i1")
    for load, store in (("maskedload", "maskedstore"), ("expandload", "compressstore")):
        op(
            f"{load}.{tag}",
            types,
            ins,
            f"%m[%i, %n], %p, %a : $m, {mask}, {v(shape)} into {v(shape)}",
            shape + "T",
        )
        idiom(
            f"vector.{store}.{tag}",
            types,
            ins,
            f"vector.{store} %m[%i, %n], %p, %a : $m, {mask}, {v(shape)}",
        )


def distinct(width):
    def fix(values):
        at = values["at"]
        values["at"] = [(at[n - n % width] + 3 * (n % width)) % 8 for n in range(len(at))]

    return fix


for shape, width, types, offset in (
    ("4x", 4, "f32 i8", "i32"),
    ("8x", 8, "i32", "index"),
    ("2x3x", 6, "f32", "i32"),
):
    ins = f"m:[768xT] at:{shape}{offset}:0..7 p:{shape}i1 a:{shape}T"
    operands = f"%m[%row] [%at], %p, %a : $m, {v(shape, offset)}, {v(shape, 'i1')}, {v(shape)}"
    row = "%row = arith.muli %i, %c12 : index\n"
    idiom(
        f"vector.gather.{shape[:-1]}",
        types,
        ins,
        row + f"%r = vector.gather {operands} into {v(shape)}",
        f"r:{shape}T",
    )
    if width != 6:
        idiom(
            f"vector.scatter.{shape[:-1]}",
            types,
            ins,
            row + f"vector.scatter {operands}",
            fix=distinct(width),
        )
idiom(
    "vector.gather.masked_out_of_bounds",
    "f32",
    "m:[64xT] at:4xi32:-40..100 a:4xT",
    """
    %size = arith.constant dense<64> : vector<4xi32>
    %p = arith.cmpi ult, %at, %size : vector<4xi32>
    %r = vector.gather %m[%c0] [%at], %p, %a : $m, vector<4xi32>, vector<4xi1>, vector<4xT> into vector<4xT>
    """,
    "r:4xT",
)

TILE = "m:[64x4x4xT] j:index:0..3 n:index:0..3"
for name, types, buffer, at, shape, attributes in (
    ("in_bounds", "f32 i8", ROW, "%i, %n", "4x", " {in_bounds = [true]}"),
    ("past_the_end", "f32 i16", "m:[64x6xT] n:index:0..5", "%i, %n", "4x", ""),
    ("8", "f32", "m:[64x10xT] n:index:0..5", "%i, %n", "8x", ""),
    ("masked", "f32", "m:[64x6xT] n:index:0..5 p:4xi1", "%i, %n", "4x", ", %p"),
    ("0d", "f32", ROW, "%i, %n", "0dx", " {permutation_map = affine_map<(d0, d1) -> ()>}"),
    ("2d", "f32", TILE, "%i, %j, %n", "2x3x", ""),
    (
        "column",
        "f32",
        TILE,
        "%i, %j, %n",
        "3x",
        " {permutation_map = affine_map<(d0, d1, d2) -> (d1)>}",
    ),
    (
        "transposed",
        "f32",
        TILE,
        "%i, %j, %n",
        "2x3x",
        " {permutation_map = affine_map<(d0, d1, d2) -> (d2, d1)>}",
    ),
):
    op(
        "transfer_read." + name,
        types,
        buffer + " x:T",
        f"%m[{at}], %x{attributes} : $m, {v(shape)}",
        shape + "T",
    )
    idiom(
        "vector.transfer_write." + name,
        types,
        f"{buffer} a:{shape}T",
        f"vector.transfer_write %a, %m[{at}]{attributes} : {v(shape)}, $m",
    )
op(
    "transfer_read.broadcast",
    "f32",
    TILE + " x:T",
    "%m[%i, %j, %n], %x {in_bounds = [true, false], "
    "permutation_map = affine_map<(d0, d1, d2) -> (0, d2)>} : $m, vector<2x3xT>",
    "2x3xT",
)
idiom(
    "vector.type_cast",
    "f32",
    "m:[4xT] a:4xT",
    """
    %whole = vector.type_cast %m : $m to memref<vector<4xT> @SB>
    %x = memref.load %whole[] : memref<vector<4xT> @SB>
    %r = ADD %x, %a : vector<4xT>""",
    "r:4xT",
)
