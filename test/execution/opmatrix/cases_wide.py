"""Cases whose indices have 64 bits. Those of type `index64` run only on targets that have such."""

import numpy as np

from cases_elementwise import INT_BINARY, comparison, int_binary
from kernel import ITEMS, add, idiom

WIDE = "index64"
BIG = 2**40

for name, (short, _, _) in INT_BINARY.items():
    int_binary("arith." + name, name, WIDE)
    # The CPU's lowering of these two divides the least integer by -1 on the way, and traps.
    int_binary("index." + short, name, WIDE, cpu=short not in ("ceildivs", "floordivs"))
for op in ("arith.cmpi", "index.cmp"):
    comparison(op, "mixed", WIDE, "eq ne slt sge ult uge".split(), "any")

for op in ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu"):
    for other in ("i1", "i8", "i32", "i48"):
        add(f"{op}/{other}-{WIDE}", f"a:{other}", f"%r = {op} %a : {other} to index", f"r:{WIDE}")
        add(f"{op}/{WIDE}-{other}", f"a:{WIDE}", f"%r = {op} %a : index to {other}", f"r:{other}")

idiom("index.sizeof", WIDE, "", "%r = index.sizeof", "r:T", model=lambda: [[64] * ITEMS])
idiom(
    "index.constant",
    WIDE,
    "",
    f"""
    %r = index.constant {-BIG}
    %s = arith.constant {2**63 - 1} : index
    %v = arith.constant dense<[{BIG}, -1, {2**32 - 1}, {2**31}]> : vector<4xindex>""",
    "r:T s:T v:4xT",
)

# A masked-off element stands for the identity, which depends on the width.
for kind in ("minsi", "maxsi", "minui", "and"):
    idiom(
        f"vector.mask.reduction_{kind}",
        WIDE,
        "a:4xT p:4xi1",
        f"""
        %on = arith.constant dense<[false, false, true, false]> : vector<4xi1>
        %mask = arith.ori %p, %on : vector<4xi1>
        %r = vector.mask %mask {{ vector.reduction <{kind}>, %a : vector<4xT> into T }} : vector<4xi1> -> T""",
        "r:T",
        cpu=False,
        model=lambda a, p, kind=kind: [
            [
                {
                    "minsi": min,
                    "maxsi": max,
                    "minui": lambda row: min(row, key=lambda x: x % 2**64),
                    "and": np.bitwise_and.reduce,
                }[kind](row[(on != 0) | (np.arange(4) == 2)])
                for row, on in zip(a, p)
            ]
        ],
    )

# The cases 1, 2^32 + 1 and 2^40 + 1 have the same low word, as have -1 and 2^32 - 1.
idiom(
    "scf.index_switch",
    WIDE,
    "n:T",
    f"""
    %r = scf.index_switch %n -> i32
    case 1 {{
      scf.yield %w1 : i32
    }}
    case {2**32 + 1} {{
      scf.yield %w2 : i32
    }}
    case -1 {{
      scf.yield %w3 : i32
    }}
    case {2**32 - 1} {{
      scf.yield %w4 : i32
    }}
    default {{
      scf.yield %w5 : i32
    }}""",
    "r:i32",
    gen={"n": [1, 2**32 + 1, BIG + 1, -1, 2**32 - 1, 0]},
    cpu=False,
    model=lambda n: [[{1: 1, 2**32 + 1: 2, -1: 3, 2**32 - 1: 4}.get(x, 5) for x in n]],
)
idiom(
    "scf.for",
    WIDE,
    f"lo:T:{-BIG}..{BIG}",
    f"""
    %hi = arith.addi %lo, %c{5 * 2**32} : index
    %r = scf.for %j = %lo to %hi step %c{2**32 + 1} iter_args(%sum = %c0) -> index {{
      %next = arith.addi %sum, %j : index
      scf.yield %next : index
    }}""",
    "r:T",
)
idiom(
    "affine.apply",
    WIDE,
    f"x:T:{-BIG}..{BIG}",
    f"%r = affine.apply affine_map<(d) -> (d * 4097 + d floordiv {2**33 + 1} + d mod {2**35 - 1})>(%x)",
    "r:T",
)
idiom(
    "affine.delinearize_index",
    WIDE,
    f"x:T:0..{BIG}",
    "%r, %s, %u = affine.delinearize_index %x into (100003, 100019) : index, index, index",
    "r:T s:T u:T",
)

idiom(
    "memref.alloca",
    WIDE,
    "a:T b:T n:index:0..1",
    """
    %t = memref.alloca() : memref<2x3xT @FN>
    memref.store %a, %t[%c0, %c2] : memref<2x3xT @FN>
    memref.store %b, %t[%c1, %c2] : memref<2x3xT @FN>
    %r = memref.load %t[%n, %c2] : memref<2x3xT @FN>""",
    "r:T",
)
idiom(
    "memref.alloca.vectors",
    WIDE,
    "a:3xT b:3xT n:index:0..1",
    """
    %t = memref.alloca() : memref<2xvector<3xT> @FN>
    memref.store %a, %t[%c0] : memref<2xvector<3xT> @FN>
    memref.store %b, %t[%c1] : memref<2xvector<3xT> @FN>
    %r = memref.load %t[%n] : memref<2xvector<3xT> @FN>""",
    "r:3xT",
)
idiom(
    "memref.get_global",
    WIDE,
    "n:index:0..2",
    """
    %t = memref.get_global @g : memref<3xT @PV>
    %r = memref.load %t[%n] : memref<3xT @PV>""",
    "r:T",
    top=f'memref.global "private" constant @g : memref<3xT @PV> = dense<[{BIG}, -1, {2**32 - 1}]>',
)
# The bytes show the size of an index in memory.
idiom(
    "memref.view",
    WIDE,
    "m:[1024xi8] a:T",
    """
    %v = memref.view %m[%c256][] : $m to memref<64xT @SB>
    %r = memref.load %v[%i] : memref<64xT @SB>
    memref.store %a, %v[%i] : memref<64xT @SB>""",
    "r:T",
)
idiom(
    "gpu.subgroup_broadcast.lane",
    WIDE,
    "a:T",
    "%r = gpu.subgroup_broadcast %a, specific_lane %w2 : T",
    "r:T",
    local=(4, 1, 1),
    full_only=True,
    cpu=False,
    model=lambda a: [np.repeat(a[2::4], 4)],
)

# Mesa 22.3 gets this wrong if the extension is one instruction.
for name, op, wide in (
    ("arith.extsi.compared/i32-i64", "arith.extsi", "i64"),
    (f"arith.index_cast.compared/i32-{WIDE}", "arith.index_cast", "index"),
    (f"index.casts.compared/i32-{WIDE}", "index.casts", "index"),
):
    add(
        name,
        "a:i32",
        f"""
        %wide = {op} %a : i32 to {wide}
        %bound = arith.constant 2 : {wide}
        %r = arith.cmpi slt, %wide, %bound : {wide}
        %s = arith.cmpi sge, %bound, %wide : {wide}""",
        "r:i1 s:i1",
    )
