"""Cases in which several mechanisms of the converter meet."""

import random

import numpy as np

from cases_memory import LANE, folded, gpu, subgroup
from kernel import ITEMS, idiom

# ---- memrefs chosen at run time ---------------------------------------------

PAIR = "memref<2xT @FN>"
idiom(
    "scf.for.swapped_buffers",
    "f32 i8r i64",
    "a:T b:T n:index:0..5",
    f"""
    %p = memref.alloca() : {PAIR}
    %q = memref.alloca() : {PAIR}
    memref.store %a, %p[%c1] : {PAIR}
    memref.store %b, %q[%c1] : {PAIR}
    %u, %v = scf.for %j = %c0 to %n step %c1 iter_args(%x = %p, %y = %q) -> ({PAIR}, {PAIR}) {{
      %old = memref.load %x[%c1] : {PAIR}
      %new = ADD %old, %k3 : T
      memref.store %new, %y[%c1] : {PAIR}
      scf.yield %y, %x : {PAIR}, {PAIR}
    }}
    %r = memref.load %u[%c1] : {PAIR}
    %s = memref.load %v[%c1] : {PAIR}""",
    "r:T s:T",
)
ROW = "memref<?xT, strided<[?], offset: ?> @SB>"
idiom(
    "arith.select.views",
    "f32 i16",
    "p:i1 n:index:1..3 a:T m:[64x8xT] o:[64x4xT]",
    f"""
    %by = arith.minui %n, %c1 : index
    %x = memref.subview %m[%i, 1] [1, %n] [1, %n] : $m to {ROW}
    %y = memref.subview %o[%i, 0] [1, %c4] [1, %by] : $o to {ROW}
    %v = arith.select %p, %x, %y : {ROW}
    %s = memref.dim %v, %c0 : {ROW}
    %last = arith.subi %s, %c1 : index
    %r = memref.load %v[%last] : {ROW}
    memref.store %a, %v[%c0] : {ROW}""",
    "r:T s:index",
)
idiom(
    "arith.select.views_of_dynamic_buffers",
    "f32",
    "p:i1 n:index:1..4 m:[?72xT] o:[?72xT]",
    f"""
    %one = arith.minui %n, %c1 : index
    %x = memref.subview %m[%i] [%n] [%one] : $m to {ROW}
    %y = memref.subview %o[%i] [%one] [%one] : $m to {ROW}
    %v = arith.select %p, %x, %y : {ROW}
    %r = vector.transfer_read %v[%c0], %k7 : {ROW}, vector<4xT>""",
    "r:4xT",
)
idiom(
    "scf.while.shrinking_view",
    "i32",
    "n:index:1..8 m:[64x8xT]",
    f"""
    %one = arith.minui %n, %c1 : index
    %row = memref.subview %m[%i, 0] [1, %n] [1, %one] : $m to {ROW}
    %end, %r = scf.while (%v = %row, %sum = %k0) : ({ROW}, T) -> ({ROW}, T) {{
      %size = memref.dim %v, %c0 : {ROW}
      %more = arith.cmpi ugt, %size, %c1 : index
      scf.condition(%more) %v, %sum : {ROW}, T
    }} do {{
    ^bb0(%v: {ROW}, %sum: T):
      %x = memref.load %v[%c0] : {ROW}
      %y = ADD %x, %sum : T
      %size = memref.dim %v, %c0 : {ROW}
      %less = arith.subi %size, %c1 : index
      %rest = memref.subview %v[1] [%less] [1] : {ROW} to {ROW}
      scf.yield %rest, %y : {ROW}, T
    }}
    %s = memref.load %end[%c0] : {ROW}""",
    "r:T s:T",
)
idiom(
    "cf.cond_br.memref_argument",
    "f32",
    "p:i1 n:i32:0..3 m:[?64xT] o:[?64xT]",
    """
    cf.cond_br %p, ^head(%m, %o, %w0 : $m, $m, i32), ^end(%o : $m)
    ^head(%x: $m, %y: $m, %j: i32):
    %next = arith.addi %j, %w1 : i32
    %go = arith.cmpi slt, %j, %n : i32
    cf.cond_br %go, ^head(%y, %x, %next : $m, $m, i32), ^end(%x : $m)
    ^end(%z: $m):
    %r = memref.load %z[%i] : $m""",
    "r:T",
)
idiom(
    "func.call.memref_result",
    "i32",
    "p:i1 m:[64xT] o:[64xT]",
    """
    %v = func.call @pick(%p, %m, %o) : (i1, $m, $m) -> $m
    %r = memref.load %v[%i] : $m""",
    "r:T",
    top="""
    func.func private @pick(%p: i1, %x: $m, %y: $m) -> $m {
      cf.cond_br %p, ^first, ^second
    ^first:
      func.return %x : $m
    ^second:
      func.return %y : $m
    }""",
)

# ---- variables and views ----------------------------------------------------

idiom(
    "memref.view.two_types",
    "i32",
    "a:T m:[512xi8]",
    """
    %at = arith.muli %i, %c8 : index
    %words = memref.view %m[%at][] : $m to memref<2xT @SB>
    %halves = memref.view %m[%at][] : $m to memref<4xi16 @SB>
    memref.store %a, %words[%c1] : memref<2xT @SB>
    %r = memref.load %halves[%c3] : memref<4xi16 @SB>
    %s = memref.load %words[%c0] : memref<2xT @SB>""",
    "r:i16 s:T",
)
idiom(
    "memref.view.pool",
    "f32",
    "a:T b:i32",
    """
    %pool = memref.alloca() : memref<16xi8 @FN>
    %floats = memref.view %pool[%c8][] : memref<16xi8 @FN> to memref<2xT @FN>
    %words = memref.view %pool[%c0][] : memref<16xi8 @FN> to memref<4xi32 @FN>
    memref.store %a, %floats[%c0] : memref<2xT @FN>
    memref.store %b, %words[%c0] : memref<4xi32 @FN>
    %r = memref.load %words[%c2] : memref<4xi32 @FN>
    %s = memref.load %words[%c0] : memref<4xi32 @FN>""",
    "r:i32 s:i32",
)
for shape in ("4x", "8x", "2x3x"):
    whole = f"memref<2xvector<{shape}T> @FN>"
    idiom(
        f"memref.alloca.narrow_vector_{shape[:-1]}",
        "i8 f16 i64 i1",
        f"a:{shape}T b:{shape}T n:index:0..1",
        f"""
        %t = memref.alloca() : {whole}
        memref.store %a, %t[%c0] : {whole}
        memref.store %b, %t[%c1] : {whole}
        %r = memref.load %t[%n] : {whole}""",
        f"r:{shape}T",
    )
idiom(
    "memref.alloca.bounded",
    "i32",
    "a:T n:index:1..9",
    """
    %size = affine.min affine_map<()[s0] -> (s0, 4)>()[%n]
    %t = memref.alloca(%size) : memref<2x?xT>
    %r = memref.dim %t, %c1 : memref<2x?xT>
    %last = arith.subi %r, %c1 : index
    memref.store %a, %t[%c0, %last] : memref<2x?xT>
    memref.store %k1, %t[%c1, %c0] : memref<2x?xT>
    %s = memref.load %t[%c0, %last] : memref<2x?xT>""",
    "r:index s:T",
)
gpu(
    "memref.global.initialized",
    "i32 i8",
    "a:T n:index:0..2",
    """
    %t = memref.get_global @g : memref<3xT @PV>
    memref.store %a, %t[%c1] : memref<3xT @PV>
    %r = memref.load %t[%n] : memref<3xT @PV>""",
    "r:T",
    top='memref.global "private" @g : memref<3xT @PV> = dense<[7, 8, -9]>',
    model=lambda a, n: [np.choose(n.astype(int), [0 * a + 7, a, 0 * a - 9])],
)
idiom(
    "memref.global.constant_splat",
    "i32 index i1",
    "n:index:0..2",
    """
    %t = memref.get_global @g : memref<3xT>
    %u = memref.get_global @g : memref<3xT>
    %r = memref.load %t[%n] : memref<3xT>
    %s = memref.load %u[%c0] : memref<3xT>""",
    "r:T s:T",
    top='memref.global "private" constant @g : memref<3xT> = dense<1>',
)
idiom(
    "memref.collapse_shape.of_subview",
    "f32",
    "m:[64x4x2xT] n:index:0..3",
    """
    %u = memref.subview %m[%i, 0, 1] [1, 4, 1] [1, 1, 1] : $m to memref<1x4x1xT, strided<[8, 2, 1], offset: ?> @SB>
    %v = memref.collapse_shape %u [[0, 1, 2]] : memref<1x4x1xT, strided<[8, 2, 1], offset: ?> @SB> into memref<4xT, strided<[2], offset: ?> @SB>
    %r = memref.load %v[%n] : memref<4xT, strided<[2], offset: ?> @SB>""",
    "r:T",
    cpu=False,
    model=lambda m, n: [m[np.arange(ITEMS), n.astype(int), 1]],
)
idiom(
    "memref.reinterpret_cast.dynamic_sizes",
    "f32 i8",
    "m:[?512xT] n:index:1..8 x:T",
    """
    %v = memref.reinterpret_cast %m to offset: [0], sizes: [%c64, %n], strides: [%n, 1] : $m to memref<?x?xT, strided<[?, 1]> @SB>
    %r = vector.transfer_read %v[%i, %c0], %x : memref<?x?xT, strided<[?, 1]> @SB>, vector<4xT>""",
    "r:4xT",
)
idiom(
    "memref.atomic_rmw.private",
    "i32 f32",
    "a:T b:T",
    """
    %t = memref.alloca() : memref<T @FN>
    memref.store %a, %t[] : memref<T @FN>
    %r = memref.atomic_rmw assign %b, %t[] : (T, memref<T @FN>) -> T
    %s = memref.load %t[] : memref<T @FN>""",
    "r:T s:T",
)
gpu(
    "memref.atomic_rmw.workgroup",
    "f32 f16",
    "a:T",
    """
    %t = memref.alloc() : memref<1xT @WG>
    memref.store %k0, %t[%c0] : memref<1xT @WG>
    gpu.barrier
    %old = memref.atomic_rmw maximumf %a, %t[%c0] : (T, memref<1xT @WG>) -> T
    gpu.barrier
    %r = memref.load %t[%c0] : memref<1xT @WG>""",
    "r:T",
    local=(16, 1, 1),
    model=lambda a: folded(max, 16)(np.maximum(a, 0)),
)

gpu(
    "memref.atomic_rmw.uneven_loop",
    "i32",
    "n:index:0..9 m:[4xT]",
    """
    scf.for %j = %c0 to %n step %c1 {
      %old = memref.atomic_rmw addi %k1, %m[%c0] : (T, $m) -> T
    }
    %r = arith.addi %n, %c1 : index""",
    "r:index",
    local=(64, 1, 1),
    model=lambda n, m: {"m": m + np.array([n.sum(), 0, 0, 0]), "r": n + 1},
)

# ---- control flow -----------------------------------------------------------

idiom(
    "scf.index_switch.negative",
    "i32",
    "a:T n:index:-3..1",
    """
    %r = scf.index_switch %n -> T
    case -2 {
      scf.yield %a : T
    }
    default {
      scf.yield %k7 : T
    }""",
    "r:T",
    cpu=False,
    model=lambda a, n: [np.where(n == -2, a, 7)],
)
idiom(
    "cf.switch.upper_half",
    "i64",
    "n:T",
    """
    cf.switch %n : T, [default: ^end(%w0 : i32), 1: ^end(%w1 : i32), 4294967297: ^end(%w2 : i32)]
    ^end(%r: i32):""",
    "r:i32",
    gen={"n": [1, 2**32 + 1, 2**33 + 1, 0]},
)
idiom(
    "ub.unreachable.in_helper",
    "i32",
    "a:T:0..9",
    "%r = func.call @checked(%a) : (T) -> T",
    "r:T",
    top="""
    func.func private @checked(%x: T) -> T {
      %p = LESS %x, %k10 : T
      cf.cond_br %p, ^fine, ^never
    ^never:
      ub.unreachable
    ^fine:
      %y = ADD %x, %k1 : T
      func.return %y : T
    }""",
)
idiom(
    "scf.while.nested_results",
    "i32 f32",
    "a:4xT b:T n:index:0..3",
    """
    %r, %count = scf.while (%x = %a, %j = %c0) : (vector<4xT>, index) -> (vector<4xT>, index) {
      %y = scf.for %l = %c0 to %j step %c1 iter_args(%z = %x) -> vector<4xT> {
        %bs = vector.broadcast %b : T to vector<4xT>
        %sum = ADD %z, %bs : vector<4xT>
        scf.yield %sum : vector<4xT>
      }
      %go = arith.cmpi ult, %j, %n : index
      scf.condition(%go) %y, %j : vector<4xT>, index
    } do {
    ^bb0(%x: vector<4xT>, %j: index):
      %next = scf.for %l = %c0 to %c1 step %c1 iter_args(%z = %j) -> index {
        %more = arith.addi %z, %c1 : index
        scf.yield %more : index
      }
      scf.yield %x, %next : vector<4xT>, index
    }""",
    "r:4xT",
)


def random_graph(rng, blocks):
    """Any block may jump to any other, until the fuel that each step burns is gone."""
    lines = ["cf.br ^b0(%a, %b, %w12 : T, T, i32)"]
    for n in range(blocks):

        def jump(n=n):
            x, y = rng.sample([f"%x{n}", f"%y{n}", f"%z{n}"], 2)
            return f"^b{rng.randrange(blocks)}({x}, {y}, %left{n} : T, T, i32)"

        lines += [
            f"^b{n}(%x{n}: T, %y{n}: T, %fuel{n}: i32):",
            f"%m{n} = MUL %x{n}, %k{2 * n + 3} : T",
            f"%z{n} = arith.{rng.choice(['addi', 'xori', 'subi'])} %m{n}, %y{n} : T",
            f"%left{n} = arith.subi %fuel{n}, %w1 : i32",
            f"%go{n} = arith.cmpi sgt, %left{n}, %w0 : i32",
            f"cf.cond_br %go{n}, ^choose{n}, ^end(%z{n} : T)",
            f"^choose{n}:",
            f"%bits{n} = arith.andi %z{n}, %k3 : T",
            f"%p{n} = LESS %z{n}, %y{n} : T",
            rng.choice(
                [
                    f"cf.cond_br %p{n}, {jump()}, {jump()}",
                    f"cf.switch %bits{n} : T, [default: {jump()}, 1: {jump()}, 2: {jump()}]",
                ]
            ),
        ]
    return "\n".join([*lines, "^end(%r: T):"])


for size in range(2, 8):
    idiom(
        f"cf.cond_br.random_{size}",
        "i32",
        "a:T b:T",
        random_graph(random.Random(size), size),
        "r:T",
    )

# ---- vectors ----------------------------------------------------------------

idiom(
    "vector.mask.contract",
    "f32 i32",
    "a:2x3xT b:3xT x:2xT p:2x3xi1",
    """
    %r = vector.mask %p { vector.contract {indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>], iterator_types = ["parallel", "reduction"]} %a, %b, %x : vector<2x3xT>, vector<3xT> into vector<2xT> } : vector<2x3xi1> -> vector<2xT>
    """,
    "r:2xT",
    cpu=False,
    model=lambda a, b, x, p: [x + (a * b[:, None] * (p != 0)).sum(2)],
)
idiom(
    "vector.mask.multi_reduction",
    "i32",
    "a:2x3xT x:3xT p:2x3xi1",
    """
    %r = vector.mask %p { vector.multi_reduction <add>, %a, %x [0] : vector<2x3xT> to vector<3xT> } : vector<2x3xi1> -> vector<3xT>
    """,
    "r:3xT",
    cpu=False,
    model=lambda a, x, p: [x + (a * (p != 0)).sum(1)],
)
idiom(
    "vector.mask.minimum",
    "i32 i8r",
    "a:5xT p:5xi1",
    """
    %r = vector.mask %p { vector.reduction <minsi>, %a : vector<5xT> into T } : vector<5xi1> -> T
    """,
    "r:T",
)
idiom(
    "vector.transfer_read.transposed_mask",
    "f32",
    "m:[64x3x2xT] x:T p:3x2xi1",
    """
    %r = vector.transfer_read %m[%i, %c0, %c0], %x, %p {permutation_map = affine_map<(d0, d1, d2) -> (d2, d1)>} : $m, vector<2x3xT>
    """,
    "r:2x3xT",
    cpu=False,
    model=lambda m, x, p: [np.where(p != 0, m, x[:, None, None]).transpose(0, 2, 1)],
)
idiom(
    "vector.insert.dynamic_row",
    "i32 i8",
    "a:3x2xT x:2xT n:index:0..2",
    "%r = vector.insert %x, %a[%n] : vector<2xT> into vector<3x2xT>",
    "r:3x2xT",
    cpu=False,
    model=lambda a, x, n: [np.where((np.arange(3) == n[:, None])[..., None], x[:, None], a)],
)
idiom(
    "scf.index_switch.vector",
    "f32",
    "a:2x3xT b:2x3xT n:index:0..2",
    """
    %r = scf.index_switch %n -> vector<2x3xT>
    case 1 {
      scf.yield %a : vector<2x3xT>
    }
    default {
      scf.yield %b : vector<2x3xT>
    }""",
    "r:2x3xT",
)

# ---- exchanges between invocations ------------------------------------------

gpu(
    "gpu.all_reduce.in_loop",
    "i32 i64 i8r",
    "a:T",
    """
    %r = scf.for %j = %c0 to %c2 step %c1 iter_args(%x = %k0) -> T {
      %y = ADD %x, %a : T
      %z = gpu.all_reduce add %y uniform {} : (T) -> T
      scf.yield %z : T
    }""",
    "r:T",
    local=(16, 1, 1),
    model=lambda a: [17 * folded(np.add, 16)(a)[0]],
)
gpu(
    "gpu.all_reduce.odd_size",
    "i32",
    "m:[64xT] o:[64xT]",
    """
    %x = memref.load %m[%i] : $m
    %y = gpu.all_reduce add %x uniform {} : (T) -> T
    memref.store %y, %o[%i] : $m""",
    local=(21, 1, 1),
    model=lambda m, o: {"o": np.append(folded(np.add, 21)(m[:63])[0], o[63])},
)
for kind, function in (("minimumf", np.minimum), ("maximumf", np.maximum)):
    subgroup(
        f"gpu.subgroup_reduce.{kind}",
        "f32 f16 f64",
        "a:T:special",
        f"%r = gpu.subgroup_reduce {kind} %a : (T) -> T",
        "r:T",
        model=folded(function, 4),
    )
subgroup(
    "gpu.subgroup_reduce.uniform_vector",
    "i32",
    "a:5xT",
    "%r = gpu.subgroup_reduce add %a uniform : (vector<5xT>) -> vector<5xT>",
    "r:5xT",
    model=lambda a: [np.repeat(a.reshape(-1, 4, 5).sum(1), 4, 0)],
)
for stride in (1, 2):
    subgroup(
        f"gpu.subgroup_reduce.cluster_{stride}",
        "i32",
        "a:T",
        f"%r = gpu.subgroup_reduce add %a cluster(size = 2, stride = {stride}) : (T) -> T",
        "r:T",
        model=lambda a, stride=stride: [a + a[np.arange(ITEMS) ^ stride]],
    )
subgroup(
    "gpu.shuffle.words",
    "i8 i48 i64 f16 bf16 f64",
    "a:T",
    "%r, %valid = gpu.shuffle idx %a, %w2, %w4 : T",
    "r:T",
    model=lambda a: [a[np.arange(ITEMS) - LANE + 2]],
)
subgroup(
    "gpu.subgroup_broadcast.first_in_branch",
    "i32",
    "a:T",
    """
    %lane = gpu.thread_id x
    %p = arith.cmpi ugt, %lane, %c1 : index
    %r = scf.if %p -> T {
      %x = gpu.subgroup_broadcast %a, first_active_lane : T
      scf.yield %x : T
    } else {
      scf.yield %a : T
    }""",
    "r:T",
    model=lambda a: [a[np.arange(ITEMS) - (LANE == 3)]],
)
