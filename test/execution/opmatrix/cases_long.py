"""Cases for vectors of 8 and 16, which OpenCL has and Vulkan cuts into pieces."""

import functools

import kernel

idiom = functools.partial(kernel.idiom, opencl_only=True)
V8, V16 = "vector<8xT>", "vector<16xT>"

for op, types, how, tol in (
    ("math.log2", "f32 f64", "0.1..900", "explog"),
    ("math.exp2", "f64", "-9..9", "explog"),
    ("math.sin", "f32", "-3..3", "trig"),
    ("math.ctlz", "i32 i64", "any", "exact"),
):
    idiom(f"{op}.long", types, f"a:16xT:{how}", f"%r = {op} %a : {V16}", "r:16xT", tol=tol)
idiom(
    "arith.select.long",
    "i8 f32 i64",
    "a:24xT b:24xT",
    """
    %p = LESS %a, %b : vector<24xT>
    %s = MUL %a, %b : vector<24xT>
    %r = arith.select %p, %s, %a : vector<24xi1>, vector<24xT>""",
    "r:24xT",
)
idiom(
    "func.call.long_results",
    "f32 i1",
    "a:8xT b:16xT",
    f"%r, %s = func.call @swap(%a, %b) : ({V8}, {V16}) -> ({V16}, {V8})",
    "r:16xT s:8xT",
    top=f"""
    func.func @swap(%a: {V8}, %b: {V16}) -> ({V16}, {V8}) {{
      return %b, %a : {V16}, {V8}
    }}""",
)

for name, ins, text, result in (
    ("extract", "a:16xT n:index:0..15", f"%a[%n] : T from {V16}", "T"),
    ("insert", "a:16xT x:T n:index:0..15", f"%x, %a[%n] : T into {V16}", "16xT"),
    ("broadcast", "a:T", f"%a : T to {V16}", "16xT"),
    ("shuffle", "a:16xT b:8xT", f"%a, %b [23, 0, 16, 15, 7, 7, 20, 1] : {V16}, {V8}", "8xT"),
    ("interleave", "a:8xT b:8xT", f"%a, %b : {V8} -> {V16}", "16xT"),
    ("transpose", "a:2x8xT", "%a, [1, 0] : vector<2x8xT> to vector<8x2xT>", "8x2xT"),
    ("extract_strided_slice", "a:16xT", f"%a {{offsets = [5], sizes = [8], strides = [1]}} : {V16} to {V8}", "8xT"),
    ("insert_strided_slice", "a:8xT b:16xT", f"%a, %b {{offsets = [5], strides = [1]}} : {V8} into {V16}", "16xT"),
    ("reduction", "a:16xT", f"<add>, %a fastmath<reassoc> : {V16} into T", "T"),
    ("fma", "a:8xT b:8xT x:8xT", f"%a, %b, %x : {V8}", "8xT"),
    ("bitcast", "a:8xT:any", f"%a : {V8} to vector<16xi16>", "16xi16"),
):  # fmt: skip
    idiom(f"vector.{name}.long", "f32", ins, f"%r = vector.{name} {text}", "r:" + result)

# The vectors start at any element, so that most are not aligned as a whole.
idiom(
    "vector.load.long",
    "i8 f32 f64",
    "m:[64x21xT] o:[64x21xT] n:index:0..5",
    f"""
    %v = vector.load %m[%i, %n] : $m, {V16}
    %w = ADD %v, %v : {V16}
    vector.store %w, %o[%i, %n] : $o, {V16}""",
)
