"""The ops of test/lit/Plugins/AccessOps.td work on views, emulated types and packed bindings."""

import numpy as np

from runs import Bundle, error_of, plugin, write_target

TYPES = {"f32": "f4", "f16": "f2", "i8": "i1", "i64": "i8", "complex<f32>": "c8"}
COUNT = 8


def function(name, arguments, results, result_type, body):
    """A function whose `body` fills %out, of COUNT elements, in as many invocations %i."""
    out = f"memref<{COUNT}x{result_type}>"
    return f"""
    func.func @{name}({arguments}) -> ({", ".join([out, *results.values()])}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %count = arith.constant {COUNT} : index
      %out = memref.alloc() : {out}
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                 threads(%i, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {{
        {body}
        access.store %out, %i, %x : ({out}, index, {result_type}) -> ()
        gpu.terminator
      }}
      return {", ".join(["%out", *results])} : {", ".join([out, *results.values()])}
    }}"""


def column(name, t):
    """Reads column `%j` of one of two matrices, through a view that a select chooses."""
    whole, view = f"memref<{COUNT}x3x{t}>", f"memref<{COUNT}x{t}, strided<[3], offset: ?>>"
    body = f"""
        %first = memref.subview %a[0, %j] [{COUNT}, 1] [1, 1] : {whole} to {view}
        %second = memref.subview %b[0, %j] [{COUNT}, 1] [1, 1] : {whole} to {view}
        %odd = arith.index_cast %i : index to i1
        %chosen = arith.select %odd, %second, %first : {view}
        %x = access.load %chosen, %i : ({view}, index) -> {t}"""
    return function(name, f"%a: {whole}, %b: {whole}, %j: index", {}, t, body)


ROW = f"memref<{COUNT}xf32>"
PROGRAM = "".join(column(f"column_{dtype}", t) for t, dtype in TYPES.items())
# With their results, these have more arrays than vulkan-minimal has bindings.
for load in "load", "raw_load":
    PROGRAM += function(
        f"sum_by_{load}",
        ", ".join(f"%{name}: {ROW}" for name in "abcd"),
        {},
        "f32",
        "".join(f"%{n}{n} = access.{load} %{n}, %i : ({ROW}, index) -> f32\n" for n in "abcd")
        + """%ab = arith.addf %aa, %bb : f32
             %cd = arith.addf %cc, %dd : f32
             %x = arith.addf %ab, %cd : f32""",
    )
PROGRAM += function(
    "take",
    f"%stock: memref<2x?xi32>, %wanted: memref<{COUNT}xindex>",
    {"%stock": "memref<2x?xi32>"},
    "i32",
    f"""%at = memref.load %wanted[%i] : memref<{COUNT}xindex>
        %x = access.decrement %stock, %c1, %at : (memref<2x?xi32>, index, index) -> i32""",
)
PROGRAM += function(
    "look_up",
    f"%table: memref<?xf32>, %wanted: memref<{COUNT}xindex>",
    {},
    "f32",
    f"""%at = memref.load %wanted[%i] : memref<{COUNT}xindex>
        %x = access.load %table, %at : (memref<?xf32>, index) -> f32""",
)

random = np.random.default_rng(0)
for target in write_target("device.json"), "vulkan-minimal":
    bundle = Bundle("access", PROGRAM, plugin("AccessPlugin"), f"--target={target}")
    for dtype in TYPES.values():
        a, b = random.integers(-100, 100, (2, COUNT, 3)).astype(dtype)
        want = np.where(np.arange(COUNT) % 2, b[:, 2], a[:, 2])
        bundle.check(f"column_{dtype}", [a, b, np.int64(2)], [want])
    rows = random.uniform(0, 1, (4, COUNT)).astype("f4")
    bundle.check("sum_by_load", rows, [rows.sum(0)])
    bundle.check("sum_by_raw_load", rows, [rows.sum(0)])

    stock, wanted = np.arange(20, dtype="i4").reshape(2, 10), random.permutation(COUNT)
    left = stock - np.outer([0, 1], np.arange(10) < COUNT)
    bundle.check("take", [stock, wanted], [stock[1, wanted], left])
    bundle.check("look_up", [rows[0], wanted], [rows[0, wanted]])
    for name, array, op in ("take", stock[:, :7], "decrement"), ("look_up", rows[0, :7], "load"):
        error = error_of(bundle.command(name, [array, wanted]))
        assert f"access.{op}" in error and "out of bounds" in error, error
