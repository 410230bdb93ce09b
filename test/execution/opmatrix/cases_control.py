"""Cases for cf, scf, func and affine."""

from kernel import idiom

AB = "a:T b:T"

# ---- cf ---------------------------------------------------------------------

idiom(
    "cf.br",
    "i32 f32 i8r",
    AB,
    """
    cf.br ^next(%b, %a : T, T)
    ^next(%x: T, %y: T):
    %r = SUB %x, %y : T""",
    "r:T",
)
idiom(
    "cf.br.out_of_order",
    "i32",
    AB,
    """
    cf.br ^first
    ^second:
    %y = MUL %x, %b : T
    cf.br ^end
    ^first:
    %x = ADD %a, %k1 : T
    cf.br ^second
    ^end:
    %r = SUB %y, %a : T""",
    "r:T",
)
idiom(
    "cf.cond_br.diamond",
    "i32 f32 i64 f16 index",
    AB,
    """
    %p = LESS %a, %b : T
    cf.cond_br %p, ^then, ^else
    ^then:
    %x = ADD %a, %b : T
    cf.br ^join(%x : T)
    ^else:
    %y = SUB %a, %b : T
    cf.br ^join(%y : T)
    ^join(%r: T):""",
    "r:T",
)
idiom(
    "cf.cond_br.triangle",
    "i32",
    AB,
    """
    %p = LESS %a, %b : T
    cf.cond_br %p, ^then, ^join(%a : T)
    ^then:
    %x = MUL %a, %b : T
    cf.br ^join(%x : T)
    ^join(%r: T):""",
    "r:T",
)
idiom(
    "cf.cond_br.same_successor",
    "i32 f32",
    AB,
    """
    %p = LESS %a, %b : T
    cf.cond_br %p, ^join(%a : T), ^join(%b : T)
    ^join(%r: T):""",
    "r:T",
)
for shape in ("4x", "8x", "2x3x"):
    idiom(
        f"cf.cond_br.vector_{shape[:-1]}",
        "f32",
        f"n:i32:0..9 a:{shape}T b:{shape}T",
        f"""
        %p = arith.cmpi slt, %n, %w5 : i32
        cf.cond_br %p, ^then, ^join(%a : vector<{shape}T>)
        ^then:
        %x = ADD %a, %b : vector<{shape}T>
        cf.br ^join(%x : vector<{shape}T>)
        ^join(%r: vector<{shape}T>):""",
        f"r:{shape}T",
    )
idiom(
    "cf.cond_br.early_return",
    "i32",
    AB,
    """
    %p = LESS %a, %b : T
    cf.cond_br %p, ^leave, ^stay
    ^leave:
    func.return
    ^stay:
    %r = ADD %a, %b : T""",
    "r:T",
)
idiom(
    "cf.cond_br.short_circuit",
    "i32",
    AB,
    """
    %p = LESS %a, %k0 : T
    cf.cond_br %p, ^test, ^no
    ^test:
    %q = LESS %b, %k0 : T
    cf.cond_br %q, ^yes, ^no
    ^yes:
    %x = ADD %a, %b : T
    cf.br ^join(%x : T)
    ^no:
    %y = SUB %a, %b : T
    cf.br ^join(%y : T)
    ^join(%r: T):""",
    "r:T",
)
idiom(
    "cf.cond_br.while_loop",
    "i32 f32 i64",
    AB + " n:i32:0..9",
    """
    cf.br ^head(%w0, %a : i32, T)
    ^head(%j: i32, %r: T):
    %go = arith.cmpi slt, %j, %n : i32
    cf.cond_br %go, ^body, ^end
    ^body:
    %x = ADD %r, %b : T
    %next = arith.addi %j, %w1 : i32
    cf.br ^head(%next, %x : i32, T)
    ^end:""",
    "r:T",
)
idiom(
    "cf.cond_br.self_loop_swap",
    "i32 f32",
    AB + " n:i32:0..9",
    """
    cf.br ^loop(%w0, %a, %b : i32, T, T)
    ^loop(%j: i32, %r: T, %s: T):
    %next = arith.addi %j, %w1 : i32
    %go = arith.cmpi slt, %next, %n : i32
    cf.cond_br %go, ^loop(%next, %s, %r : i32, T, T), ^end
    ^end:""",
    "r:T s:T",
)
idiom(
    "cf.cond_br.break_continue",
    "i32",
    "a:T:0..20 n:T:0..12",
    """
    cf.br ^head(%k0, %a : T, T)
    ^head(%j: T, %sum: T):
    %next = ADD %j, %k1 : T
    %go = LESS %j, %n : T
    cf.cond_br %go, ^check, ^end(%sum : T)
    ^check:
    %odd = arith.trunci %j : T to i1
    cf.cond_br %odd, ^head(%next, %sum : T, T), ^work
    ^work:
    %x = ADD %sum, %j : T
    %big = LESS %k22, %x : T
    cf.cond_br %big, ^end(%j : T), ^head(%next, %x : T, T)
    ^end(%r: T):""",
    "r:T",
)
idiom(
    "cf.cond_br.break_out_of_nest",
    "i32",
    "a:T:0..60 n:T:0..6",
    """
    cf.br ^outer(%k0, %k0 : T, T)
    ^outer(%j: T, %total: T):
    %go = LESS %j, %n : T
    %nextj = ADD %j, %k1 : T
    cf.cond_br %go, ^inner(%k0, %total : T, T), ^end(%total : T)
    ^inner(%l: T, %sum: T):
    %x = ADD %sum, %nextj : T
    %big = LESS %a, %x : T
    cf.cond_br %big, ^end(%l : T), ^latch
    ^latch:
    %nextl = ADD %l, %k1 : T
    %more = LESS %nextl, %k3 : T
    cf.cond_br %more, ^inner(%nextl, %x : T, T), ^outer(%nextj, %x : T, T)
    ^end(%r: T):""",
    "r:T",
)
idiom(
    "cf.cond_br.irreducible",
    "i32",
    "a:T:0..20 p:i32:0..1",
    """
    %enter = arith.cmpi eq, %p, %w0 : i32
    cf.cond_br %enter, ^left(%a : T), ^right(%a : T)
    ^left(%x: T):
    %u = ADD %x, %k3 : T
    %gol = LESS %u, %k40 : T
    cf.cond_br %gol, ^right(%u : T), ^end(%u : T)
    ^right(%y: T):
    %v = MUL %y, %k2 : T
    %gor = LESS %v, %k50 : T
    cf.cond_br %gor, ^left(%v : T), ^end(%v : T)
    ^end(%r: T):""",
    "r:T",
)
idiom(
    "cf.br.dead_block",
    "i32",
    AB,
    """
    cf.br ^end(%a : T)
    ^dead:
    cf.br ^end(%b : T)
    ^end(%r: T):""",
    "r:T",
)
idiom(
    "cf.switch",
    "i32 i8 i64 i24",
    "n:T:-3..6 a:i32 b:i32",
    """
    cf.switch %n : T, [default: ^end(%a : i32), -2: ^one, 0: ^two(%b : i32), 1: ^two(%a : i32), 5: ^end(%b : i32)]
    ^one:
    %x = arith.addi %a, %b : i32
    cf.br ^two(%x : i32)
    ^two(%y: i32):
    %z = arith.muli %y, %w3 : i32
    cf.br ^end(%z : i32)
    ^end(%r: i32):""",
    "r:i32",
)
idiom(
    "cf.switch.in_loop",
    "i32",
    "a:T n:T:0..3",
    """
    cf.br ^head(%n, %a : T, T)
    ^head(%state: T, %r: T):
    %x = ADD %r, %state : T
    cf.switch %state : T, [default: ^end, 0: ^head(%k2, %x : T, T), 1: ^twice, 2: ^head(%k1, %x : T, T)]
    ^twice:
    %y = MUL %x, %k2 : T
    cf.br ^head(%k3, %y : T, T)
    ^end:""",
    "r:T",
)
idiom(
    "cf.assert",
    "i32",
    "a:T:0..9",
    """
    %p = LESS %a, %k10 : T
    cf.assert %p, "always holds"
    %r = ADD %a, %k1 : T""",
    "r:T",
)

# ---- scf --------------------------------------------------------------------

idiom(
    "scf.if",
    "i32 f32 i8r i64 f16",
    AB,
    """
    %p = LESS %a, %b : T
    %r, %s = scf.if %p -> (T, T) {
      %x = ADD %a, %b : T
      scf.yield %x, %a : T, T
    } else {
      scf.yield %b, %k3 : T, T
    }""",
    "r:T s:T",
)
idiom(
    "scf.if.no_else",
    "i32",
    "a:T m:[64xT]",
    """
    %p = LESS %a, %k0 : T
    scf.if %p {
      memref.store %a, %m[%i] : $m
    }""",
)
idiom(
    "scf.if.memref_result",
    "f32",
    "n:i32:0..1 m:[64xT] o:[64xT]",
    """
    %p = arith.cmpi eq, %n, %w0 : i32
    %x = scf.if %p -> $m {
      scf.yield %m : $m
    } else {
      scf.yield %o : $m
    }
    %r = memref.load %x[%i] : $m""",
    "r:T",
)
idiom(
    "scf.for",
    "i32 f32 i8r i64 f16 f64",
    AB + " lo:index:-4..4 hi:index:-2..9 by:index:1..3",
    """
    %r, %s = scf.for %j = %lo to %hi step %by iter_args(%x = %a, %y = %b) -> (T, T) {
      %z = ADD %x, %y : T
      scf.yield %z, %y : T, T
    }""",
    "r:T s:T",
)
idiom(
    "scf.for.swap",
    "i32",
    AB + " n:index:0..5",
    """
    %r, %s = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a, %y = %b) -> (T, T) {
      scf.yield %y, %x : T, T
    }""",
    "r:T s:T",
)
idiom(
    "scf.for.integer_counter",
    "i32 i8r i64",
    "lo:T:-9..3 hi:T:-3..9",
    """
    %r = scf.for %j = %lo to %hi step %k2 iter_args(%x = %k0) -> (T) : T {
      %y = ADD %x, %j : T
      scf.yield %y : T
    }""",
    "r:T",
)
idiom(
    "scf.for.unsigned",
    "i32",
    "lo:T:2147483640..2147483647 n:T:0..12",
    """
    %hi = ADD %lo, %n : T
    %r = scf.for unsigned %j = %lo to %hi step %k1 iter_args(%x = %k0) -> (T) : T {
      %y = ADD %x, %k1 : T
      scf.yield %y : T
    }""",
    "r:T",
    model=lambda lo, n: [n],
)
idiom(
    "scf.for.nested",
    "i32 f32",
    AB + " n:index:0..4",
    """
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a) -> (T) {
      %inner = scf.for %l = %c0 to %j step %c1 iter_args(%y = %x) -> (T) {
        %p = LESS %y, %b : T
        %z = scf.if %p -> T {
          %u = ADD %y, %k3 : T
          scf.yield %u : T
        } else {
          %v = SUB %y, %k1 : T
          scf.yield %v : T
        }
        scf.yield %z : T
      }
      scf.yield %inner : T
    }""",
    "r:T",
)
for shape in ("4x", "8x", "2x3x"):
    idiom(
        f"scf.for.vector_{shape[:-1]}",
        "f32",
        f"a:{shape}T b:{shape}T n:index:0..4",
        f"""
        %r = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a) -> (vector<{shape}T>) {{
          %y = ADD %x, %b : vector<{shape}T>
          scf.yield %y : vector<{shape}T>
        }}""",
        f"r:{shape}T",
    )
idiom(
    "scf.while",
    "i32 f32 i64 i16r",
    "a:T:-9..30",
    """
    %r, %s = scf.while (%x = %a, %n = %w0) : (T, i32) -> (T, i32) {
      %p = LESS %x, %k20 : T
      scf.condition(%p) %x, %n : T, i32
    } do {
    ^bb0(%y: T, %m: i32):
      %z = ADD %y, %k4 : T
      %next = arith.addi %m, %w1 : i32
      scf.yield %z, %next : T, i32
    }""",
    "r:T s:i32",
    tol="fused",
)
idiom(
    "scf.while.other_result_types",
    "i32",
    "a:T:-9..30",
    """
    %r, %s = scf.while (%x = %a) : (T) -> (f32, T) {
      %y = ADD %x, %k7 : T
      %f = arith.sitofp %x : T to f32
      %p = LESS %y, %k20 : T
      scf.condition(%p) %f, %y : f32, T
    } do {
    ^bb0(%g: f32, %z: T):
      scf.yield %z : T
    }""",
    "r:f32 s:T",
)
idiom(
    "scf.index_switch",
    "i32 f32 i8r",
    AB + " n:index:-1..6",
    """
    %r = scf.index_switch %n -> T
    case 0 {
      scf.yield %a : T
    }
    case 5 {
      %x = MUL %a, %b : T
      scf.yield %x : T
    }
    default {
      scf.yield %b : T
    }""",
    "r:T",
)
idiom(
    "scf.execute_region",
    "i32",
    AB,
    """
    %r = scf.execute_region -> T {
      %x = ADD %a, %b : T
      scf.yield %x : T
    }""",
    "r:T",
)
idiom(
    "scf.execute_region.blocks_in_loop",
    "i32 f32",
    AB + " n:index:0..4",
    """
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%x = %a) -> (T) {
      %y = scf.execute_region -> T {
        %p = LESS %x, %b : T
        cf.cond_br %p, ^up, ^down
      ^up:
        %u = ADD %x, %k2 : T
        scf.yield %u : T
      ^down:
        %v = SUB %x, %k3 : T
        scf.yield %v : T
      }
      scf.yield %y : T
    }""",
    "r:T",
)
SCALE = """
      %x = memref.load %m[%i, %j, %l] : $m
      %y = MUL %x, %a : T
      memref.store %y, %m[%i, %j, %l] : $m"""
idiom(
    "scf.parallel",
    "f32",
    "a:T m:[64x2x4xT]",
    "scf.parallel (%j, %l) = (%c0, %c0) to (%c2, %c4) step (%c1, %c2) {" + SCALE + "\n}",
)
idiom(
    "scf.forall",
    "f32",
    "a:T m:[64x2x4xT]",
    "scf.forall (%j, %l) in (2, 3) {" + SCALE + "\nscf.forall.in_parallel {\n}\n}",
)
idiom(
    "scf.parallel.reduce",
    "i32 f32",
    "a:T n:index:0..8 m:[64x8xT]",
    """
    %r = scf.parallel (%j) = (%c0) to (%n) step (%c1) init (%a) -> T {
      %x = memref.load %m[%i, %j] : $m
      scf.reduce(%x : T) {
      ^bb0(%u: T, %v: T):
        %y = ADD %u, %v : T
        scf.reduce.return %y : T
      }
    }""",
    "r:T",
)

# ---- func -------------------------------------------------------------------

MIX = """
    func.func private @mix(%x: T, %y: T) -> T {
      %z = SUB %x, %y : T
      func.return %z : T
    }"""
idiom(
    "func.call",
    "i32 f32 i8r i64 f16 bf16 index",
    AB,
    "%r = func.call @mix(%a, %b) : (T, T) -> T",
    "r:T",
    top=MIX,
)
for shape in ("4x", "1x", "8x", "5x", "2x3x"):
    v = f"vector<{shape}f32>"
    idiom(
        f"func.call.vector_{shape[:-1]}",
        "f32",
        f"a:{shape}T b:{shape}T",
        f"%r = func.call @mix(%a, %b) : ({v}, {v}) -> {v}",
        f"r:{shape}T",
        top=MIX.replace("T", v),
    )
idiom(
    "func.call.complex",
    "f32",
    "a:cxT",
    "%r = func.call @twice(%a) : (complex<T>) -> complex<T>",
    "r:cxT",
    top="""
    func.func private @twice(%x: complex<T>) -> complex<T> {
      %y = complex.add %x, %x : complex<T>
      func.return %y : complex<T>
    }""",
)
idiom(
    "func.call.three_results",
    "i32 f32",
    AB,
    "%r, %s, %p = func.call @three(%a, %b) : (T, T) -> (T, T, i1)\n%u = arith.extui %p : i1 to i32",
    "r:T s:T u:i32",
    top="""
    func.func private @three(%x: T, %y: T) -> (T, T, i1) {
      %z = ADD %x, %y : T
      %p = LESS %x, %y : T
      func.return %z, %x, %p : T, T, i1
    }""",
)
idiom(
    "func.call.nested",
    "i32",
    AB,
    "%r = func.call @outer(%a, %b) : (T, T) -> T",
    "r:T",
    top="""
    func.func private @outer(%x: T, %y: T) -> T {
      %u = func.call @mix(%x, %y) : (T, T) -> T
      %v = func.call @mix(%u, %k5) : (T, T) -> T
      func.return %v : T
    }"""
    + MIX,
)
idiom(
    "func.call.two_returns",
    "i32",
    AB,
    "%r = func.call @low(%a, %b) : (T, T) -> T",
    "r:T",
    top="""
    func.func private @low(%x: T, %y: T) -> T {
      %p = LESS %x, %y : T
      cf.cond_br %p, ^first, ^second
    ^first:
      func.return %x : T
    ^second:
      func.return %y : T
    }""",
)
idiom(
    "func.call.memref_argument",
    "i32 i8",
    "a:T m:[64xT] o:[64xT]",
    """
    func.call @bump(%m, %i, %a) : ($m, index, T) -> ()
    func.call @bump(%o, %i, %k1) : ($m, index, T) -> ()""",
    top="""
    func.func private @bump(%to: $m, %at: index, %by: T) {
      %x = memref.load %to[%at] : $m
      %y = ADD %x, %by : T
      memref.store %y, %to[%at] : $m
      func.return
    }""",
)
idiom(
    "func.call.alloca_argument",
    "f32",
    "a:T",
    """
    %t = memref.alloca() : memref<2xT @FN>
    func.call @fill(%t, %a) : (memref<2xT @FN>, T) -> ()
    %r = memref.load %t[%c1] : memref<2xT @FN>""",
    "r:T",
    top="""
    func.func private @fill(%to: memref<2xT @FN>, %x: T) {
      memref.store %x, %to[%c1] : memref<2xT @FN>
      func.return
    }""",
)
ROW = "memref<?xT, strided<[1], offset: ?> @SB>"
idiom(
    "func.call.subview_argument",
    "f32",
    "n:index:1..8 m:[64x8xT]",
    f"""
    %row = memref.subview %m[%i, 0] [1, %n] [1, 1] : $m to {ROW}
    %r = func.call @last(%row) : ({ROW}) -> T""",
    "r:T",
    top=f"""
    func.func private @last(%row: {ROW}) -> T {{
      %n = memref.dim %row, %c0 : {ROW}
      %at = arith.subi %n, %c1 : index
      %x = memref.load %row[%at] : {ROW}
      func.return %x : T
    }}""",
)
idiom(
    "func.call_indirect",
    "i32",
    AB,
    """
    %f = func.constant @mix : (T, T) -> T
    %r = func.call_indirect %f(%a, %b) : (T, T) -> T""",
    "r:T",
    top=MIX,
)

# ---- affine -----------------------------------------------------------------

XY = "x:index:-99..99 y:index:-99..99"
for name, expression in (
    ("linear", "d0 * 3 - s0 + 7"),
    ("floordiv", "d0 floordiv 4 + s0"),
    ("ceildiv", "d0 ceildiv 3 + s0"),
    ("mod", "(d0 + s0) mod 5"),
):
    idiom(
        "affine.apply." + name,
        "index",
        XY,
        f"%r = affine.apply affine_map<(d0)[s0] -> ({expression})>(%x)[%y]",
        "r:index",
    )
for name in ("min", "max"):
    idiom(
        "affine." + name,
        "index",
        XY,
        f"%r = affine.{name} affine_map<(d0)[s0] -> (d0, s0 + 2, 10)>(%x)[%y]",
        "r:index",
    )
idiom(
    "affine.for",
    "i32 f32",
    "a:T n:index:0..8 m:[64x8xT]",
    """
    %r = affine.for %j = 0 to %n step 2 iter_args(%x = %a) -> T {
      %y = affine.load %m[symbol(%i), %j] : $m
      %z = ADD %x, %y : T
      affine.yield %z : T
    }""",
    "r:T",
)
idiom(
    "affine.if",
    "i32",
    XY + " " + AB,
    """
    %r = affine.if affine_set<()[s0, s1] : (s0 - s1 >= 0, s0 + 50 >= 0)>()[%x, %y] -> T {
      affine.yield %a : T
    } else {
      affine.yield %b : T
    }""",
    "r:T",
)
idiom(
    "affine.store",
    "f32 i8",
    "a:T n:index:0..2 m:[64x8xT]",
    "affine.store %a, %m[symbol(%i), symbol(%n) * 2 + 1] : $m",
)
idiom(
    "affine.parallel",
    "f32",
    "m:[64x8xT]",
    """
    %r = affine.parallel (%j) = (0) to (8) reduce ("addf") -> T {
      %x = affine.load %m[symbol(%i), %j] : $m
      affine.yield %x : T
    }""",
    "r:T",
)
idiom(
    "affine.vector_load",
    "f32",
    "m:[64x8xT]",
    "%r = affine.vector_load %m[symbol(%i), 3] : $m, vector<4xT>",
    "r:4xT",
)
idiom(
    "affine.vector_store",
    "f32",
    "a:4xT m:[64x8xT]",
    "affine.vector_store %a, %m[symbol(%i), 3] : $m, vector<4xT>",
)
idiom(
    "affine.prefetch",
    "f32",
    "m:[64xT]",
    """
    affine.prefetch %m[symbol(%i)], read, locality<3>, data : $m
    %r = affine.load %m[symbol(%i)] : $m""",
    "r:T",
)
idiom(
    "affine.delinearize_index",
    "index",
    "x:index:0..59 n:index:5..7",
    "%r, %s, %u = affine.delinearize_index %x into (3, %n, 4) : index, index, index",
    "r:index s:index u:index",
)
idiom(
    "affine.linearize_index",
    "index",
    "x:index:0..2 y:index:0..4 n:index:5..7",
    "%r = affine.linearize_index [%x, %y, %c1] by (3, %n, 4) : index",
    "r:index",
)
