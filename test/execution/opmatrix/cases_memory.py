"""Cases for memref and gpu."""

import functools
import operator

import numpy as np

from kernel import ITEMS, idiom

# ---- memref -----------------------------------------------------------------

GRID = "m:[64x8xT]:any n:index:0..3"
idiom(
    "memref.load",
    "i1 i8 i16 i32 i64 f16 bf16 f32 f64",
    GRID,
    "%r = memref.load %m[%i, %n] : $m",
    "r:T",
    tol="bits",
)
idiom(
    "memref.store",
    "i1 i8 i16 i32 i64 f16 bf16 f32 f64",
    "m:[64x3xT]:any n:index:0..2 a:T:any",
    "memref.store %a, %m[%i, %n] : $m",
    tol="bits",
)
idiom(
    "memref.load.widened",
    "i1 i8 i16",
    GRID,
    """
    %x = memref.load %m[%i, %n] : $m
    %r = arith.extsi %x : T to i32
    %s = arith.extui %x : T to i32""",
    "r:i32 s:i32",
)
idiom(
    "memref.load.rank_0",
    "f32",
    "m:[T] a:T",
    "%x = memref.load %m[] : $m\n%r = ADD %x, %a : T",
    "r:T",
)
idiom("memref.load.dynamic_size", "f32 i8", "m:[?64xT]", "%r = memref.load %m[%i] : $m", "r:T")
idiom(
    "memref.load.nontemporal",
    "f32",
    "m:[64xT]",
    "%r = memref.load %m[%i] {nontemporal = true} : $m",
    "r:T",
)
idiom("memref.load.complex", "f32", "m:[64xcxT]", "%r = memref.load %m[%i] : $m", "r:cxT")
idiom("memref.dim.argument", "f32", "m:[?72xT]", "%r = memref.dim %m, %c0 : $m", "r:index")
idiom(
    "memref.dim.dynamic_index",
    "f32",
    "m:[3x8xT] n:index:0..1",
    "%r = memref.dim %m, %n : $m",
    "r:index",
)
idiom("memref.rank", "f32", "m:[3x8xT]", "%r = memref.rank %m : $m", "r:index")


def scratch(name, types, make, memref, after="", **options):
    idiom(
        "memref." + name,
        types,
        "a:T b:T n:index:0..3 l:index:0..3",
        f"""
        %t = {make} : {memref}
        memref.store %a, %t[%l] : {memref}
        memref.store %b, %t[%n] : {memref}
        %r = memref.load %t[%l] : {memref}
        {after}""",
        "r:T",
        **options,
    )


scratch("alloca", "i1 i8r i32 i64 index f16 f32 i4", "memref.alloca()", "memref<4xT @FN>")
scratch("alloca.default_space", "f32", "memref.alloca()", "memref<4xT>")
scratch(
    "alloc.workgroup",
    "f32 i8r",
    "memref.alloc()",
    "memref<4xT @WG>",
    "memref.dealloc %t : memref<4xT @WG>",
)
scratch(
    "global.uninitialized",
    "f32",
    "memref.get_global @g",
    "memref<4xT @PV>",
    top='memref.global "private" @g : memref<4xT @PV> = uninitialized',
)
for shape in ("4x", "3x", "8x"):
    memref = f"memref<2xvector<{shape}T> @FN>"
    idiom(
        f"memref.alloca.vector_{shape[:-1]}",
        "f32",
        f"a:{shape}T b:{shape}T n:index:0..1",
        f"""
        %t = memref.alloca() : {memref}
        memref.store %a, %t[%c0] : {memref}
        memref.store %b, %t[%c1] : {memref}
        %r = memref.load %t[%n] : {memref}""",
        f"r:{shape}T",
    )
idiom(
    "memref.alloca.in_loop",
    "i32",
    "a:T n:index:0..4",
    """
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a) -> (T) {
      %t = memref.alloca() : memref<T @FN>
      memref.store %x, %t[] : memref<T @FN>
      %y = memref.load %t[] : memref<T @FN>
      %z = ADD %y, %k3 : T
      scf.yield %z : T
    }""",
    "r:T",
)
idiom(
    "memref.alloca_scope",
    "i32",
    "a:T",
    """
    %r = memref.alloca_scope -> T {
      %t = memref.alloca() : memref<1xT @FN>
      memref.store %a, %t[%c0] : memref<1xT @FN>
      %x = memref.load %t[%c0] : memref<1xT @FN>
      memref.alloca_scope.return %x : T
    }""",
    "r:T",
)
for name, types, space, table in (
    ("constant", "i32 i8 i64", " @PV", "[[1, -2, 3], [-128, 127, 0]]"),
    ("constant", "f32 f16", " @PV", "[[1.5, -2.0, 3.0], [0.25, 100.0, 0.0]]"),
    ("constant_default_space", "i32", "", "[[1, -2, 3], [-128, 127, 0]]"),
):
    idiom(
        "memref.global." + name,
        types,
        "j:index:0..1 n:index:0..2",
        f"""
        %t = memref.get_global @table : memref<2x3xT{space}>
        %r = memref.load %t[%j, %n] : memref<2x3xT{space}>""",
        "r:T",
        top=f'memref.global "private" constant @table : memref<2x3xT{space}> = dense<{table}>',
    )


def view(name, types, ins, make, memref, at):
    """Reads one element through the view %v and overwrites it."""
    memref = f"memref<{memref} @SB>"
    idiom(
        "memref." + name,
        types,
        ins + " a:T",
        f"""
        {make} {memref}
        %r = memref.load %v[{at}] : {memref}
        memref.store %a, %v[{at}] : {memref}""",
        "r:T",
    )


view(
    "subview.static",
    "f32 i8",
    GRID,
    "%v = memref.subview %m[0, 3] [64, 4] [1, 1] : $m to",
    "64x4xT, strided<[8, 1], offset: 3>",
    "%i, %n",
)
view(
    "subview.row",
    "f32 i16",
    GRID,
    "%v = memref.subview %m[%i, 1] [1, 4] [1, 2] : $m to",
    "4xT, strided<[2], offset: ?>",
    "%n",
)
view(
    "subview.dynamic_stride",
    "f32",
    GRID + " by:index:1..2",
    "%v = memref.subview %m[%i, 0] [1, 4] [1, %by] : $m to",
    "4xT, strided<[?], offset: ?>",
    "%n",
)
view(
    "subview.twice",
    "f32",
    GRID,
    """
    %u = memref.subview %m[%i, 2] [1, 6] [1, 1] : $m to memref<6xT, strided<[1], offset: ?> @SB>
    %v = memref.subview %u[1] [4] [1] : memref<6xT, strided<[1], offset: ?> @SB> to""",
    "4xT, strided<[1], offset: ?>",
    "%n",
)
view(
    "expand_shape",
    "f32 i8",
    GRID,
    "%v = memref.expand_shape %m [[0], [1, 2]] output_shape [64, 2, 4] : $m into",
    "64x2x4xT",
    "%i, %c1, %n",
)
view(
    "collapse_shape",
    "f32 i8",
    "m:[64x2x4xT] n:index:0..7",
    "%v = memref.collapse_shape %m [[0], [1, 2]] : $m into",
    "64x8xT",
    "%i, %n",
)
view(
    "reinterpret_cast.static",
    "f32",
    GRID,
    "%v = memref.reinterpret_cast %m to offset: [2], sizes: [4, 64], strides: [1, 8] : $m to",
    "4x64xT, strided<[1, 8], offset: 2>",
    "%n, %i",
)
view(
    "reinterpret_cast.dynamic_offset",
    "f32 i8",
    "m:[512xT] n:index:0..3",
    """
    %at = arith.muli %i, %c8 : index
    %v = memref.reinterpret_cast %m to offset: [%at], sizes: [4], strides: [1] : $m to""",
    "4xT, strided<[1], offset: ?>",
    "%n",
)
view("cast.dynamic_size", "f32", "m:[64xT]", "%v = memref.cast %m : $m to", "?xT", "%i")
view(
    "cast.dynamic_layout",
    "f32",
    GRID,
    "%v = memref.cast %m : $m to",
    "?x?xT, strided<[?, ?], offset: ?>",
    "%i, %n",
)
view(
    "transpose",
    "f32",
    GRID,
    "%v = memref.transpose %m (d0, d1) -> (d1, d0) : $m to",
    "8x64xT, strided<[1, 8]>",
    "%n, %i",
)
view(
    "reshape",
    "f32",
    "m:[512xT] n:index:0..3",
    """
    %shape = memref.alloca() : memref<2xindex @FN>
    memref.store %c64, %shape[%c0] : memref<2xindex @FN>
    memref.store %c8, %shape[%c1] : memref<2xindex @FN>
    %v = memref.reshape %m(%shape) : ($m, memref<2xindex @FN>) ->""",
    "64x8xT",
    "%i, %n",
)
view("view", "i32", "m:[272xi8]", "%v = memref.view %m[%c16][] : $m to", "64xT", "%i")
view("assume_alignment", "f32", "m:[64xT]", "%v = memref.assume_alignment %m, 16 :", "64xT", "%i")
view(
    "distinct_objects",
    "f32",
    "m:[64xT] o:[64xT]",
    "%u, %v = memref.distinct_objects %m, %o : $m,",
    "64xT",
    "%i",
)
view(
    "prefetch", "f32", "v:[64xT]", "memref.prefetch %v[%i], read, locality<3>, data :", "64xT", "%i"
)
idiom(
    "memref.extract_strided_metadata",
    "f32",
    GRID,
    """
    %v = memref.subview %m[%i, 1] [1, %n] [1, 2] : $m to memref<?xT, strided<[2], offset: ?> @SB>
    %base, %r, %s, %u = memref.extract_strided_metadata %v : memref<?xT, strided<[2], offset: ?> @SB> -> memref<T @SB>, index, index, index
    """,
    "r:index s:index u:index",
)
for name, types, step in (("row", "f32 i8", 1), ("strided", "f32", 2)):
    part = f"memref<3xT, strided<[{step}], offset: ?> @SB>"
    idiom(
        "memref.copy." + name,
        types,
        "m:[64x8xT] o:[64x8xT]",
        f"""
        %from = memref.subview %m[%i, 1] [1, 3] [1, {step}] : $m to {part}
        %to = memref.subview %o[%i, 2] [1, 3] [1, {step}] : $m to {part}
        memref.copy %from, %to : {part} to {part}""",
    )
idiom(
    "memref.copy.to_alloca",
    "f32",
    "m:[2x4xT] n:index:0..3",
    """
    %t = memref.alloca() : memref<2x4xT @FN>
    memref.copy %m, %t : $m to memref<2x4xT @FN>
    %r = memref.load %t[%c1, %n] : memref<2x4xT @FN>""",
    "r:T",
)

# Four items meet at each of 16 elements; every kind used gives the same result in any order.
SHARED = "%at = arith.remui %i, %c16 : index\n"
for kinds, types in (
    ("addi maxs minu ori", "i32 i8"),
    ("mins maxu andi xori", "i32"),
    ("addi", "i16"),
    ("addf", "f32 f16"),
    ("maximumf minimumf maxnumf minnumf", "f32"),
):
    for kind in kinds.split():
        idiom(
            "memref.atomic_rmw." + kind,
            types,
            "m:[16xT] a:T",
            SHARED + f"%old = memref.atomic_rmw {kind} %a, %m[%at] : (T, $m) -> T",
        )
for kind, types in (("muli", "i32"), ("mulf", "f32")):
    idiom(
        "memref.atomic_rmw." + kind,
        types,
        "m:[16xT] a:T",
        SHARED + f"%old = memref.atomic_rmw {kind} %a, %m[%at] : (T, $m) -> T",
        cpu=False,
        model=lambda m, a: {"m": m * a.reshape(4, 16).prod(0)},
    )
idiom(
    "memref.atomic_rmw.addi",
    "i64",
    "m:[16xT] a:T",
    SHARED + "%old = memref.atomic_rmw addi %a, %m[%at] : (T, $m) -> T",
    full_only=True,
)
for kind, types in (("assign", "i32 f32"), ("addi", "i32")):
    idiom(
        f"memref.atomic_rmw.{kind}_old_value",
        types,
        "m:[64xT] a:T",
        f"%r = memref.atomic_rmw {kind} %a, %m[%i] : (T, $m) -> T",
        "r:T",
    )
idiom(
    "memref.generic_atomic_rmw",
    "i32 f32",
    "m:[16xT] a:T",
    SHARED
    + """
    %old = memref.generic_atomic_rmw %m[%at] : $m {
    ^bb0(%x: T):
      %y = SUB %x, %a : T
      memref.atomic_yield %y : T
    }""",
    cpu=False,
    model=lambda m, a: {"m": m - a.reshape(4, 16).sum(0)},
)

# ---- gpu: the CPU lowering has no such ops, so models give the expected values

gpu = functools.partial(idiom, cpu=False)
LOCAL, GROUPS = np.array([4, 2, 1]), np.array([2, 1, 4])
PLACES = np.stack([np.arange(ITEMS) % 8, np.arange(ITEMS) // 8 % 2, np.arange(ITEMS) // 16], 1)
ITEM_3D = """
    %gx = gpu.global_id x
    %gy = gpu.global_id y
    %gz = gpu.global_id z
    %eight = arith.constant 8 : index
    %sixteen = arith.constant 16 : index
    %oy = arith.muli %gy, %eight : index
    %oz = arith.muli %gz, %sixteen : index
    %oxy = arith.addi %gx, %oy : index
    %i = arith.addi %oxy, %oz : index"""
for name, table in (
    ("thread_id", PLACES % LOCAL),
    ("block_id", PLACES // LOCAL),
    ("global_id", PLACES),
    ("block_dim", 0 * PLACES + LOCAL),
    ("grid_dim", 0 * PLACES + GROUPS),
):
    gpu(
        "gpu." + name,
        "index",
        "",
        "\n".join(f"%{d} = gpu.{name} {d}" for d in "xyz"),
        "x:index y:index z:index",
        local=LOCAL.tolist(),
        groups=GROUPS.tolist(),
        item=ITEM_3D,
        model=lambda table=table: table.T,
    )

EXCHANGE = """
    %me = gpu.thread_id x
    %other = arith.subi %c15, %me : index
    memref.store %a, %t[%me] : memref<16xT @WG>
    gpu.barrier
    %r = memref.load %t[%other] : memref<16xT @WG>"""
MIRROR = {"local": (16, 1, 1), "model": lambda a: [a.reshape(-1, 16)[:, ::-1]]}
gpu(
    "gpu.barrier.alloc",
    "f32 i8r f16",
    "a:T",
    "%t = memref.alloc() : memref<16xT @WG>" + EXCHANGE,
    "r:T",
    **MIRROR,
)
gpu(
    "gpu.barrier.attribution",
    "f32",
    "a:T",
    EXCHANGE,
    "r:T",
    attributions="workgroup(%t: memref<16xT @WG>)",
    **MIRROR,
)
gpu(
    "gpu.barrier.storage_buffer",
    "i32",
    "a:T m:[64xT]",
    """
    %other = arith.xori %i, %c15 : index
    memref.store %a, %m[%i] : $m
    gpu.barrier
    %r = memref.load %m[%other] : $m""",
    "r:T",
    local=(16, 1, 1),
    model=lambda a, m: {"m": a, "r": a.reshape(-1, 16)[:, ::-1]},
)
gpu(
    "gpu.func.private_attribution",
    "f32",
    "a:T n:index:0..3",
    """
    memref.store %a, %t[%n] : memref<4xT @FN>
    %r = memref.load %t[%n] : memref<4xT @FN>""",
    "r:T",
    attributions="private(%t: memref<4xT @FN>)",
    model=lambda a, n: [a],
)


def folded(function, size):
    return lambda a: [
        np.repeat([functools.reduce(function, row) for row in a.reshape(-1, size)], size)
    ]


def unsigned_min(a, b):
    return min(a, b, key=lambda x: x % 2**64)


for kind, types, function in (("add", "i32 f32", operator.add), ("maxsi", "i32", max)):
    gpu(
        "gpu.all_reduce." + kind,
        types,
        "a:T",
        f"%r = gpu.all_reduce {kind} %a uniform {{}} : (T) -> T",
        "r:T",
        local=(16, 1, 1),
        model=folded(function, 16),
    )
gpu(
    "gpu.all_reduce.region",
    "i32",
    "a:T",
    """
    %r = gpu.all_reduce %a uniform {
    ^bb0(%x: T, %y: T):
      %z = arith.xori %x, %y : T
      gpu.yield %z : T
    } : (T) -> T""",
    "r:T",
    local=(16, 1, 1),
    model=folded(operator.xor, 16),
)

# Workgroups of four, taken to be the first four lanes of one subgroup.
subgroup = functools.partial(gpu, local=(4, 1, 1), full_only=True)
LANE = np.arange(ITEMS) % 4
for kind, types, function in (
    ("add", "i32 f32 i8 f16", operator.add),
    ("mul", "i32", operator.mul),
    ("minui", "i32", unsigned_min),
    ("maxsi", "i32", max),
    ("xor", "i32", operator.xor),
    ("and", "i1", operator.and_),
    ("maxnumf", "f32", max),
):
    subgroup(
        "gpu.subgroup_reduce." + kind,
        types,
        "a:T",
        f"%r = gpu.subgroup_reduce {kind} %a : (T) -> T",
        "r:T",
        model=folded(function, 4),
    )
for mode, source in (
    ("xor", LANE ^ 1),
    ("idx", 0 * LANE + 1),
    ("up", LANE - 1),
    ("down", LANE + 1),
):
    inside = (source >= 0) & (source < 4)
    subgroup(
        "gpu.shuffle." + mode,
        "f32 i32" if mode == "xor" else "f32",
        "a:T",
        f"""
        %x, %valid = gpu.shuffle {mode} %a, %w1, %w4 : T
        %r = arith.select %valid, %x, %k100 : T""",
        "r:T",
        model=lambda a, source=source, inside=inside: [
            np.where(inside, a[np.arange(ITEMS) - LANE + source % 4], 100)
        ],
    )
subgroup(
    "gpu.rotate",
    "f32",
    "a:T",
    "%r, %valid = gpu.rotate %a, 1, 4 : T",
    "r:T",
    model=lambda a: [np.roll(a.reshape(-1, 4), -1, 1)],
)
for name, text, lane in (("first", "first_active_lane", 0), ("lane", "specific_lane %w2", 2)):
    subgroup(
        "gpu.subgroup_broadcast." + name,
        "f32",
        "a:T",
        f"%r = gpu.subgroup_broadcast %a, {text} : T",
        "r:T",
        model=lambda a, lane=lane: [np.repeat(a[lane::4], 4)],
    )
for name, suffix, expected in (
    ("lane_id", "", LANE),
    ("subgroup_id", " : index", 0 * LANE),
    ("num_subgroups", " : index", 0 * LANE + 1),
):
    subgroup(
        "gpu." + name,
        "index",
        "",
        f"%r = gpu.{name}{suffix}",
        "r:index",
        model=lambda expected=expected: [expected],
    )
subgroup(
    "gpu.subgroup_size",
    "index",
    "",
    """
    %size = gpu.subgroup_size : index
    %x = arith.remui %c128, %size : index
    %y = arith.minui %size, %c4 : index
    %r = arith.addi %x, %y : index""",
    "r:index",
    model=lambda: [0 * LANE + 4],
)
