"""Cases for arith, math, index, complex and ub."""

import math
import zlib

import numpy as np

from kernel import Port, add, idiom
from values import INF, NAN, code_table, elem

SHAPES = ["4x", "3x", "8x", "1x", "5x", "2x3x", "0dx"]
INTS = "i1 i8 i16 i32 i64 index i8r".split()
ODD = ["i4", "i24", "i48", "i16r"]
REALS = "f16 bf16 f32 f64".split()


def mlir(spec):
    return Port("x:" + spec).type


def base(spec):
    return Port("x:" + spec).t


def like(spec, name):
    """`name` in the shape of `spec`."""
    return spec[: spec.rindex(base(spec).name)] + name


def pick(key, options, count=1):
    """A fixed choice that depends on the op, so that ops share out the options."""
    start = zlib.crc32(key.encode())
    return [options[(start + n) % len(options)] for n in range(count)]


def int_types(op, scalars=INTS):
    shapes = pick(op, SHAPES, 3)
    return (
        scalars
        + pick(op, ODD)
        + [shapes[0] + "i32", shapes[1] + "i32"]
        + [shapes[2] + pick(op, ["i8", "i64", "i16"])[0]]
    )


def float_types(op, vectors=3):
    names = ["f32", pick(op, ["f16", "f32", "f64", "bf16", "f32"])[0], "f32"]
    return REALS + [shape + name for shape, name in zip(pick(op, SHAPES, vectors), names)]


def each(function, results=1):
    """A model that applies `function` to one element of every operand."""

    def model(**arrays):
        out = np.frompyfunc(function, len(arrays), results)(*arrays.values())
        return [out] if results == 1 else list(out)

    return model


def simple(op, spec, hows, variant="", result=None, flags="", **options):
    names = "abc"[: len(hows)]
    ins = " ".join(f"{n}:{spec}:{h if isinstance(h, str) else ''}" for n, h in zip(names, hows))
    gen = {n: h for n, h in zip(names, hows) if not isinstance(h, str)}
    suffix = "" if op.startswith("index.") else f" : {mlir(spec)}"
    add(
        f"{op}{variant}/{spec}",
        ins,
        f"%r = {op} {', '.join('%' + n for n in names)}{flags}{suffix}",
        f"r:{result or spec}",
        gen=gen,
        **options,
    )


# ---- integer arithmetic -----------------------------------------------------


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# arith name: (index name, reads its operands as unsigned, model)
INT_BINARY = {
    "addi": ("add", False, lambda a, b: a + b),
    "subi": ("sub", False, lambda a, b: a - b),
    "muli": ("mul", False, lambda a, b: a * b),
    "andi": ("and", False, lambda a, b: a & b),
    "ori": ("or", False, lambda a, b: a | b),
    "xori": ("xor", False, lambda a, b: a ^ b),
    "maxsi": ("maxs", False, max),
    "minsi": ("mins", False, min),
    "maxui": ("maxu", True, max),
    "minui": ("minu", True, min),
    "divsi": ("divs", False, quotient),
    "divui": ("divu", True, lambda a, b: a // b),
    "remsi": ("rems", False, lambda a, b: a - b * quotient(a, b)),
    "remui": ("remu", True, lambda a, b: a % b),
    "ceildivsi": ("ceildivs", False, lambda a, b: -(-a // b)),
    "ceildivui": ("ceildivu", True, lambda a, b: -(-a // b)),
    "floordivsi": ("floordivs", False, lambda a, b: a // b),
    "shli": ("shl", False, lambda a, b: a << b),
    "shrsi": ("shrs", False, lambda a, b: a >> b),
    "shrui": ("shru", True, lambda a, b: a >> b),
}


def int_binary(op, name, spec, **options):
    t, (_, unsigned, function) = base(spec), INT_BINARY[name]
    divides, shifts = "div" in name or "rem" in name, name.startswith("sh")
    if t.bits == 1 and (shifts or (divides and not unsigned)):
        return  # hardly any defined input
    # The top bit of an index means something else at 32 and at 64 bits.
    how = "nonneg" if spec == "index" and unsigned and (divides or shifts) else "any"

    def defined(v):
        v["b"] = [
            1 if b == 0 or (not unsigned and (a, b) == (t.min, -1)) else b
            for a, b in zip(v["a"], v["b"])
        ]

    read = t.unsigned if unsigned else int
    simple(
        op,
        spec,
        [how, "shift" if shifts else how],
        fix=defined if divides else None,
        model=each(lambda a, b: function(read(a), read(b))),
        **options,
    )


for name, (short, _, _) in INT_BINARY.items():
    for spec in int_types(name):
        int_binary("arith." + name, name, spec)
    int_binary("index." + short, name, "index")

for name in ("addi", "subi", "muli", "shli"):
    simple(
        "arith." + name,
        "i32",
        ["4000..9000", "0..9"],
        ".overflow_flags",
        flags=" overflow<nsw, nuw>",
    )

for name in ("addui_extended", "mulsi_extended", "mului_extended"):
    for spec in int_types(name, ["i1", "i8", "i16", "i32", "i64", "i8r"]):
        t, second = base(spec), like(spec, "i1") if name[0] == "a" else spec

        def halves(a, b, t=t, name=name):
            if name != "mulsi_extended":
                a, b = t.unsigned(a), t.unsigned(b)
            whole = a + b if name[0] == "a" else a * b
            return whole, whole >> t.bits

        types = mlir(spec) + (", " + mlir(second) if name[0] == "a" else "")
        add(
            f"arith.{name}/{spec}",
            f"a:{spec} b:{spec}",
            f"%r, %s = arith.{name} %a, %b : {types}",
            f"r:{spec} s:{second}",
            model=each(halves, 2),
            cpu="2x3" not in spec,
        )

# A narrow result that wrapped, read by ops that look at its top bits.
for name in ("addi", "subi", "muli", "shli"):
    idiom(
        f"arith.{name}.then_use",
        "i8r i16r i4 i24",
        "a:T b:T:" + ("shift" if name == "shli" else "any"),
        f"""
        %x = arith.{name} %a, %b : T
        %less = arith.cmpi slt, %x, %k0 : T
        %r = arith.select %less, %w1, %w2 : i32
        %s = arith.shrui %x, %k1 : T
        %u = arith.sitofp %x : T to f32""",
        "r:i32 s:T u:f32",
    )


def comparison(op, variant, spec, predicates, how, model=None):
    """Bit n of the i32 result holds the n-th predicate."""
    flag, word = mlir(like(spec, "i1")), like(spec, "i32")
    splat = (lambda n: f"dense<{n}>") if "x" in word else str
    body = [f"%r0 = arith.constant {splat(0)} : {mlir(word)}"]
    for n, p in enumerate(predicates):
        test = f"{p}(%a, %b)" if op == "index.cmp" else f"{p}, %a, %b : {mlir(spec)}"
        body += [
            f"%p{n} = {op} {test}",
            f"%bit{n} = arith.constant {splat(1 << n)} : {mlir(word)}",
            f"%s{n} = arith.select %p{n}, %bit{n}, %r0 : {flag}, {mlir(word)}",
            f"%r{n + 1} = arith.ori %r{n}, %s{n} : {mlir(word)}",
        ]
    add(
        f"{op}.{variant}/{spec}",
        f"a:{spec}:{how} b:{spec}:{how}",
        "\n".join(body),
        f"r{len(predicates)}:{word}",
        model=model,
    )


for variant, predicates in (
    ("equal", "eq ne"),
    ("signed", "slt sle sgt sge"),
    ("unsigned", "ult ule ugt uge"),
):
    for spec in int_types(variant) + ["4xi1"]:
        comparison("arith.cmpi", variant, spec, predicates.split(), "any")
    comparison("index.cmp", variant, "index", predicates.split(), "any")
for variant, predicates in (
    ("ordered", "oeq one olt ole ogt oge"),
    ("nan", "ord uno true false"),
    ("unordered", "ueq une ult ule ugt uge"),
):
    for spec in float_types(variant):
        comparison("arith.cmpf", variant, spec, predicates.split(), "special")

for spec in INTS + REALS + ["i48"] + [s + "i32" for s in SHAPES] + ["4xi1", "3xf16"]:
    add(
        f"arith.select/{spec}",
        f"p:{like(spec, 'i1')} a:{spec}:any b:{spec}:special",
        f"%r = arith.select %p, %a, %b : {mlir(like(spec, 'i1'))}, {mlir(spec)}",
        f"r:{spec}",
        tol="bits",
    )
for spec in ("4xf32", "8xi32", "2x3xf32", "cxf32"):
    add(
        f"arith.select.scalar_condition/{spec}",
        f"p:i1 a:{spec} b:{spec}",
        f"%r = arith.select %p, %a, %b : {mlir(spec)}",
        f"r:{spec}",
    )


def literals(t):
    if t.is_float:
        return ["-1.5", "0.1", "-0.0", "1000.0", "3.0e-3", "7.0", "0.0", "-2.25"]
    if t.bits == 1:
        return "true false false true true true false true".split()
    return [str(v) for v in (t.min, -1, t.max, 0, 1, -2, t.max // 3, t.min // 3)]


for spec in INTS + ODD[:3] + REALS:
    t = base(spec)
    add(
        f"arith.constant/{spec}",
        "",
        "\n".join(
            f"%r{n} = arith.constant {v}{'' if t.bits == 1 else ' : ' + t.name}"
            for n, v in enumerate(literals(t)[:3])
        ),
        f"r0:{spec} r1:{spec} r2:{spec}",
        tol="bits",
    )
for spec in [s + "i32" for s in SHAPES] + "4xi1 4xi8 3xi64 4xf16 4xbf16 8xf32 2xindex".split():
    p = Port("x:" + spec)
    nested = str(np.array(literals(p.t)[: p.width]).reshape(p.shape).tolist()).replace("'", "")
    add(
        f"arith.constant/{spec}",
        f"p:{like(spec, 'i32')}:0..1 a:{spec}",
        f"""
        %table = arith.constant dense<{nested}> : {p.type}
        %zero = arith.constant dense<0> : {mlir(like(spec, "i32"))}
        %take = arith.cmpi eq, %p, %zero : {mlir(like(spec, "i32"))}
        %r = arith.select %take, %table, %a : {mlir(like(spec, "i1"))}, {p.type}""",
        f"r:{spec}",
    )

# ---- float arithmetic -------------------------------------------------------


def extreme(sign, skips_nan):
    def function(a, b):
        if math.isnan(a) or math.isnan(b):
            return (b if math.isnan(a) else a) if skips_nan else NAN
        return max(a, b, key=lambda v: (sign * v, sign * math.copysign(1, v)))

    return each(function)


def numpy_model(function):
    return lambda **arrays: [function(*arrays.values())]


def odd_eighths(rng):  # never a multiple of a half, so no quotient is near a whole number
    return (2 * rng.randint(-60, 59) + 1) / 8


FLOAT_OPS = {
    "addf": (["mid", "mid"], "1ulp", numpy_model(np.add)),
    "subf": (["mid", "mid"], "1ulp", numpy_model(np.subtract)),
    "mulf": (["mid", "mid"], "1ulp", numpy_model(np.multiply)),
    "divf": (["mid", "mid"], "3ulp", numpy_model(np.divide)),
    "remf": ([odd_eighths, [-3.0, -1.5, -0.5, 1.0, 2.5, 4.0]], "1ulp", numpy_model(np.fmod)),
    "negf": (["special"], "bits", numpy_model(np.negative)),
    "maximumf": (["special"] * 2, "exact", extreme(1, False)),
    "minimumf": (["special"] * 2, "exact", extreme(-1, False)),
    "maxnumf": (["special"] * 2, "exact", extreme(1, True)),
    "minnumf": (["special"] * 2, "exact", extreme(-1, True)),
}
for name, (hows, tol, model) in FLOAT_OPS.items():
    for spec in float_types(name):
        simple("arith." + name, spec, hows, tol=tol, model=model)
    if name in ("addf", "subf", "mulf", "divf"):
        simple("arith." + name, "f32", ["midspecial"] * 2, ".edge", tol=tol, model=model)
    if "imum" in name:
        simple(
            "arith." + name,
            "f32",
            [[0.0, -0.0]] * 2,
            ".signed_zero",
            tol="bits",
            model=model,
            cpu=False,
        )  # arith-expand loses the order of the two zeros
    if name in ("addf", "divf", "maximumf", "minnumf"):
        simple(
            "arith." + name, "f32", ["mid"] * 2, ".fastmath", flags=" fastmath<fast>", tol="3ulp"
        )

# ---- casts ------------------------------------------------------------------


def cast(op, source, target, how="any", variant="", flags="", **options):
    add(
        f"{op}{variant}/{source}-{target}",
        f"a:{source}:{how if isinstance(how, str) else ''}",
        f"%r = {op} %a{flags} : {mlir(source)} to {mlir(target)}",
        f"r:{target}",
        gen=None if isinstance(how, str) else {"a": how},
        **options,
    )


def pairs(op, text, shaped):
    """The scalar pairs in `text`, then each pair in `shaped` in a vector shape."""
    found = [pair.split("-") for pair in text.split()]
    return found + [
        [shape + name for name in pair.split("-")]
        for shape, pair in zip(pick(op, SHAPES, 7), shaped.split())
    ]


WIDER = "i1-i8 i1-i32 i1-i64 i8-i16 i8-i32 i8-i64 i16-i32 i32-i64 i4-i8 i24-i32 i32-i48 i48-i64"
for op in ("extsi", "extui", "trunci"):
    for narrow, wide in pairs(op, WIDER, "i8-i32 i1-i32 i32-i64 i16-i32"):
        read = base(narrow).unsigned if op == "extui" else int
        cast(
            "arith." + op, *((wide, narrow) if op == "trunci" else (narrow, wide)), model=each(read)
        )

for op in ("arith.index_cast", "arith.index_castui", "index.casts", "index.castu"):
    unsigned = op.endswith(("ui", "u"))
    for other, index in pairs(
        op, "i1-index i8-index i16-index i32-index i64-index", "i32-index" if op[0] == "a" else ""
    ):
        big = base(other).bits > 32
        cast(op, other, index, f"{0 if unsigned else -(2**31)}..{2**31 - 1}" if big else "any")
        cast(op, index, other, "nonneg" if big and unsigned else "any")

for op in ("sitofp", "uitofp", "fptosi", "fptoui"):
    for whole, real in pairs(
        op,
        "i1-f32 i8-f32 i16-f32 i32-f32 i64-f32 i24-f32 i8-f16 i32-f16 i32-bf16 i32-f64 i64-f64",
        "i32-f32 i8-f32 i32-f32",
    ):
        t, f, signed = base(whole), base(real), "si" in op
        lo, hi = (t.min, t.max) if signed else (0, 2**t.bits - 1)
        if op.endswith("fp"):
            how = f"{max(lo, -60000)}..{min(hi, 60000)}" if f.name == "f16" else "any"
            cast(
                "arith." + op,
                whole,
                real,
                how,
                tol="1ulp",
                model=each(lambda a, t=t, signed=signed: float(a if signed else t.unsigned(a))),
            )
        elif t.bits > 1:
            lo, hi = max(lo, -f.max), min((hi + 1) * (1 - 2.0 ** -min(f.mant, t.bits - 1)), f.max)
            cast(
                "arith." + op,
                real,
                whole,
                model=each(int),
                how=lambda rng, lo=lo, hi=hi: rng.choice(
                    [
                        lo,
                        hi,
                        0.0,
                        0.75,
                        rng.uniform(lo, hi),
                        rng.uniform(lo, hi),
                        rng.uniform(max(lo, -9), 9),
                        rng.uniform(max(lo, -9), 9),
                    ]
                ),
            )


def near_steps(name):
    """Inputs on, between and exactly half way between the values of a small float type."""
    table = code_table(name)
    steps = np.unique(table[np.isfinite(table) & (table >= 2.0 ** max(elem(name).emin, -100))])

    def draw(rng):
        n = rng.randrange(len(steps) - 1)
        part = rng.choice([0, 0.25, 0.5, 0.5, 0.75, 1])
        return rng.choice([-1, 1]) * (steps[n] + part * (steps[n + 1] - steps[n]))

    return draw


same = numpy_model(lambda a: a)
for narrow, wide in pairs(
    "extf", "f16-f32 bf16-f32 f32-f64 f16-f64 bf16-f64", "f16-f32 bf16-f32 f32-f64 f16-f32"
):
    t = base(narrow)
    cast("arith.extf", narrow, wide, "special", model=same)
    cast(
        "arith.truncf",
        wide,
        narrow,
        "mid" if t.bits == 32 else near_steps(t.name),
        model=same,
        tol="exact" if t.name == "bf16" else "1ulp",
    )
for narrow in ("f16", "bf16"):
    cast("arith.truncf", "f32", narrow, [INF, -INF, NAN, 0.0, 1.0], ".edge", model=same)
for mode in ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"):
    cast(
        "arith.truncf",
        "f32",
        "f16",
        near_steps("f16"),
        "." + mode,
        " " + mode,
        model=same,
        cpu=False,
        rounding=mode,
    )
for narrow, wide in pairs(
    "f8",
    "f8E5M2-f32 f8E4M3FN-f32 f8E5M2FNUZ-f32 f8E4M3FNUZ-f32 f8E4M3-f32 "
    "f8E3M4-f32 f8E4M3B11FNUZ-f32 f8E4M3FN-f16 f8E5M2-bf16",
    "f8E4M3FN-f32",
):
    table = code_table(base(narrow).name)
    cast(
        "arith.extf",
        narrow,
        wide,
        table[[0, 1, 127, 128, 255, 124, 126, *range(2, 256, 3)]].tolist(),
        model=same,
        cpu=False,
    )
    cast("arith.truncf", wide, narrow, near_steps(base(narrow).name), model=same, cpu=False)
POWERS = [2.0**n for n in range(-4, 5)]
cast("arith.extf", "f8E8M0FNU", "f32", POWERS + [2.0**100, NAN], model=same, cpu=False)
cast("arith.truncf", "f32", "f8E8M0FNU", POWERS + [2.0**100], model=same, cpu=False)
for shape in ("", "4x"):
    small, scale, real = (shape + name for name in ("f8E4M3FN", "f8E8M0FNU", "f32"))
    add(
        f"arith.scaling_extf/{small}-{real}",
        f"a:{small}:mid s:{scale}",
        f"%r = arith.scaling_extf %a, %s : {mlir(small)}, {mlir(scale)} to {mlir(real)}",
        f"r:{real}",
        gen={"s": POWERS},
        model=numpy_model(np.multiply),
        cpu=False,
    )
    add(
        f"arith.scaling_truncf/{real}-{small}",
        f"a:{real} s:{scale}",
        f"%r = arith.scaling_truncf %a, %s : {mlir(real)}, {mlir(scale)} to {mlir(small)}",
        f"r:{small}",
        gen={"s": POWERS},
        model=numpy_model(np.divide),
        cpu=False,
    )

for whole, real in pairs("bitcast", "i32-f32 i16-f16 i16-bf16 i64-f64", "i32-f32 i16-f16 i32-f32"):
    f = base(real)
    cast("arith.bitcast", real, whole)
    cast(
        "arith.bitcast",
        whole,
        real,
        tol="bits",  # normal numbers only
        how=lambda rng, f=f: (
            rng.getrandbits(1) << f.bits - 1
            | rng.randint(1, 2 * -f.emin) << f.mant
            | rng.getrandbits(f.mant)
        ),
    )

# ---- math -------------------------------------------------------------------

TIES = [
    0.5,
    -0.5,
    1.5,
    -1.5,
    2.5,
    -2.5,
    0.49999997,
    -0.49999997,
    8388609.0,
    -8388609.0,
    0.0,
    3.0,
    1e10,
    -1e10,
    0.25,
    -0.75,
    100.5,
    -7.125,
    6.875,
]


def half_away(a):
    return np.trunc(a) + np.sign(a) * (np.abs(a - np.trunc(a)) >= 0.5)


# name: (inputs, tolerance, model, inputs of the .edge case besides NaN)
MATH = {
    "absf": ("special", "bits", np.abs, None),
    "ceil": (TIES, "exact", np.ceil, [INF, -INF]),
    "floor": (TIES, "exact", np.floor, [INF, -INF]),
    "round": (TIES, "exact", half_away, [INF, -INF]),
    "trunc": (TIES, "exact", np.trunc, [INF, -INF]),
    "roundeven": (TIES, "exact", np.rint, [INF, -INF]),
    "sqrt": ("0.01..900", "5ulp", np.sqrt, [0.0, INF, -1.0]),
    "rsqrt": ("0.01..900", "3ulp", lambda a: 1 / np.sqrt(a), [0.0, INF, -1.0]),
    "cbrt": ("-900..900", "explog", np.cbrt, [0.0, INF, -INF, -8.0]),
    "exp": ("-5..5", "explog", np.exp, [0.0, INF, -INF, 100.0, -200.0]),
    "exp2": ("-6..6", "explog", np.exp2, [0.0, INF, -INF, 200.0, -200.0]),
    "expm1": ("-5..5", "explog", np.expm1, [0.0, INF, -INF]),
    "log": ("0.01..900", "explog", np.log, [0.0, 1.0, INF, -1.0]),
    "log2": ("0.01..900", "explog", np.log2, [0.0, 1.0, INF, -1.0]),
    "log10": ("0.01..900", "explog", np.log10, [0.0, 1.0, INF, -1.0]),
    "log1p": ("-0.9..50", "explog", np.log1p, [0.0, -1.0, INF]),
    "sin": ("-3.1..3.1", "trig", np.sin, None),
    "cos": ("-3.1..3.1", "trig", np.cos, None),
    "tan": ("-1..1", "trig", np.tan, None),
    "asin": ("-1..1", "trig", np.arcsin, None),
    "acos": ("-1..1", "trig", np.arccos, None),
    "atan": ("-20..20", "trig", np.arctan, [0.0, INF, -INF]),
    "sinh": ("-4..4", "trig", np.sinh, [0.0, INF, -INF]),
    "cosh": ("-4..4", "trig", np.cosh, [0.0, INF, -INF]),
    "tanh": ("-4..4", "trig", np.tanh, [0.0, INF, -INF, 100.0, -100.0]),
    "asinh": ("-4..4", "trig", np.arcsinh, None),
    "acosh": ("1.1..40", "trig", np.arccosh, None),
    "atanh": ("-0.9..0.9", "trig", np.arctanh, None),
    "erf": ("-4..4", "trig", np.vectorize(math.erf), [0.0, INF, -INF]),
    "erfc": ("-4..4", "trig", np.vectorize(math.erfc), [0.0, INF, -INF]),
}
LIBM_ONLY = ("cbrt", "asinh", "acosh", "atanh", "erf", "erfc")  # no CPU lowering for 0-D vectors
for name, (how, tol, function, edge) in MATH.items():
    model = numpy_model(function)
    for spec in float_types(name, 2):
        finite = [v for v in how if abs(v) < base(spec).max] if how is TIES else how
        simple(
            "math." + name,
            spec,
            [finite],
            tol=tol,
            model=model,
            cpu=not (name in LIBM_ONLY and spec.startswith("0d")),
        )
    if edge:
        simple("math." + name, "f32", [edge + [NAN]], ".edge", tol=tol, model=model)

for spec in float_types("copysign"):
    simple("math.copysign", spec, ["special", "any"], tol="bits", model=numpy_model(np.copysign))
for spec in float_types("atan2", 2):
    simple("math.atan2", spec, ["mid", "mid"], tol="trig", model=numpy_model(np.arctan2))
simple("math.atan2", "f32", [[1.0, -2.0], [0.0, 3.0]], ".axis", tol="trig")
for spec in float_types("powf", 2):
    simple("math.powf", spec, ["0.25..4", "-2..2"], tol="explog", model=numpy_model(np.power))
for spec in ("f32", "4xf32"):
    simple(
        "math.powf",
        spec,
        ["-4..-0.25", [-3.0, -2.0, 0.0, 1.0, 2.0, 3.0]],
        ".negative_base",
        tol="explog",
        model=numpy_model(np.power),
    )
simple("math.powf", "f32", [[0.0, 1.0, -2.0, INF], [0.0, 0.5, 2.0, -1.0]], ".edge", tol="explog")
for spec in float_types("fma"):
    simple(
        "math.fma", spec, ["-2..2"] * 3, tol="fused", model=numpy_model(lambda a, b, c: a * b + c)
    )
for spec in float_types("clampf", 2):
    add(
        f"math.clampf/{spec}",
        f"a:{spec}:mid lo:{spec}:-4..0 hi:{spec}:0.5..4",
        f"%r = math.clampf %a to [%lo, %hi] : {mlir(spec)}",
        f"r:{spec}",
        model=numpy_model(np.clip),
        cpu=False,
    )
for spec in float_types("sincos", 2):
    add(
        f"math.sincos/{spec}",
        f"a:{spec}:-3.1..3.1",
        f"%r, %s = math.sincos %a : {mlir(spec)}",
        f"r:{spec} s:{spec}",
        tol="trig",
        model=lambda a: [np.sin(a), np.cos(a)],
        cpu=False,
    )
for spec in float_types("fpowi", 2):
    power = like(spec, "i32")
    add(
        f"math.fpowi/{spec}",
        f"a:{spec} n:{power}:-3..4",
        f"%r = math.fpowi %a, %n : {mlir(spec)}, {mlir(power)}",
        f"r:{spec}",
        tol="explog",
        gen={"a": lambda rng: rng.choice([-1, 1]) * rng.uniform(0.5, 3)},
        model=lambda a, n: [a ** n.astype(float)],
        cpu="16" not in spec and "0d" not in spec,
    )
for name, function in (
    ("isnan", np.isnan),
    ("isinf", np.isinf),
    ("isfinite", np.isfinite),
    ("isnormal", lambda a: np.isfinite(a) & (a != 0)),
):
    for spec in float_types(name, 2):
        word = like(spec, "i32")
        add(
            f"math.{name}/{spec}",
            f"a:{spec}:special",
            f"""
            %p = math.{name} %a : {mlir(spec)}
            %r = arith.extui %p : {mlir(like(spec, "i1"))} to {mlir(word)}""",
            f"r:{word}",
            model=numpy_model(function),
            cpu="x" not in spec and name in ("isnan", "isfinite"),
        )

COUNTS = {
    "absi": lambda t, a: abs(a),
    "ctpop": lambda t, a: bin(t.unsigned(a)).count("1"),
    "ctlz": lambda t, a: t.bits - t.unsigned(a).bit_length(),
    "cttz": lambda t, a: (a & -a).bit_length() - 1 if a else t.bits,
}
for name, function in COUNTS.items():
    for spec in int_types(name, ["i8", "i16", "i32", "i64", "i8r"]):
        t = base(spec)
        simple(
            "math." + name,
            spec,
            [f"{t.min + 1}..{t.max}" if name == "absi" else "any"],
            model=each(lambda a, t=t, function=function: function(t, a)),
            cpu="2x3" not in spec,
        )
for spec in ("i8", "i16", "i32", "i64", "4xi32", "2x3xi32"):
    simple("math.ipowi", spec, ["-3..3", "0..4"], model=each(pow))

# ---- the rest of index ------------------------------------------------------

add(
    "index.constant/index",
    "a:index:small",
    """
    %r = index.constant -2147483648
    %x = index.constant 1000
    %s = index.add %a, %x""",
    "r:index s:index",
)
add(
    "index.bool.constant/i1",
    "",
    "%r = index.bool.constant true\n%s = index.bool.constant false",
    "r:i1 s:i1",
)
add(
    "index.sizeof/index",
    "",
    "%r = index.sizeof",
    "r:index",
    model=lambda: [[32] * 64],
    cpu=False,
    index_bits=32,
)

# ---- complex ----------------------------------------------------------------


def off_axis(rng):  # away from zero, the branch cuts and the poles of tan and tanh
    return rng.choice([-1, 1]) * rng.uniform(0.25, 1.1)


def complex_model(function):
    def model(**arrays):
        result = function(*(a[:, 0] + 1j * a[:, 1] for a in arrays.values()))
        return [np.stack([result.real, result.imag], 1) if np.iscomplexobj(result) else result]

    return model


COMPLEX = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "neg": np.negative,
    "conj": np.conj,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "sign": lambda a: a / abs(a),
    "abs": np.abs,
    "angle": np.angle,
    "re": np.real,
    "im": np.imag,
}
for name, function in COMPLEX.items():
    count = 2 if name in ("add", "sub", "mul", "div", "pow") else 1
    tol = {"add": "1ulp", "sub": "1ulp", "mul": "fused"}.get(name, "complex")
    for real in ["f32", "f64"] + ["f16"] * (name in ("add", "mul", "neg", "abs")):
        simple(
            "complex." + name,
            "cx" + real,
            [off_axis] * count,
            model=complex_model(function),
            tol="exact" if name in ("neg", "conj", "re", "im") else tol,
            result=real if name in ("abs", "angle", "re", "im") else None,
        )
simple(
    "complex.div",
    "cxf32",
    ["1e25..9e25"] * 2,
    ".large",
    tol="complex",
    model=complex_model(np.divide),
)
simple(
    "complex.abs",
    "cxf32",
    ["1e25..9e25"],
    ".large",
    tol="complex",
    result="f32",
    model=complex_model(np.abs),
)
idiom(
    "complex.atan2",
    "f32 f64",
    "a:cxT:-0.5..0.5 b:cxT",
    "%r = complex.atan2 %a, %b : complex<T>",
    "r:cxT",
    tol="complex",
    fix=lambda v: v.update(b=[x / 16 + (0 if n % 2 else 2) for n, x in enumerate(v["b"])]),
    model=complex_model(lambda a, b: np.arctan(a / b)),
)
idiom(
    "complex.powi",
    "f32 f64",
    "a:cxT:0.5..1.1 n:i32:-2..3",
    "%r = complex.powi %a, %n : complex<T>, i32",
    "r:cxT",
    tol="complex",
    cpu=False,
    model=lambda a, n: complex_model(lambda z: z ** n.astype(float))(a=a),
)
for name in ("eq", "neq"):
    idiom(
        "complex." + name,
        "f32 f64",
        "a:cxT b:cxT",
        f"""
        %p = complex.{name} %a, %b : complex<T>
        %r = arith.extui %p : i1 to i32""",
        "r:i32",
        gen=dict.fromkeys("ab", lambda rng: rng.choice([1.0] * 6 + [0.0, NAN])),
    )
idiom(
    "complex.create",
    "f16 f32 f64",
    "a:T:any b:T:any",
    "%r = complex.create %a, %b : complex<T>",
    "r:cxT",
)
idiom(
    "complex.constant",
    "f32 f64",
    "a:cxT",
    """
    %z = complex.constant [1.5 : T, -2.0 : T] : complex<T>
    %r = complex.add %a, %z : complex<T>""",
    "r:cxT",
)
add(
    "complex.bitcast/cxf32-i64",
    "a:cxf32:any",
    "%r = complex.bitcast %a : complex<f32> to i64",
    "r:i64",
    cpu=False,
    model=lambda a: [a.astype("<f4").view("<i8").astype(object)],
)

# ---- ub: the poison value never reaches a buffer ----------------------------

for spec in ("i1", "i8", "i32", "i64", "index", "f16", "f32", "4xf32", "8xi32", "2x3xf32"):
    add(
        f"ub.poison/{spec}",
        f"n:i32:0..9 a:{spec}",
        f"""
        %x = ub.poison : {mlir(spec)}
        %never = arith.cmpi sgt, %n, %w100 : i32
        %r = arith.select %never, %x, %a : {mlir(spec)}""",
        f"r:{spec}",
    )
idiom(
    "ub.poison.overwritten",
    "i32 f32",
    "a:T b:T",
    """
    %x = ub.poison : vector<2xT>
    %y = vector.insert %a, %x[0] : T into vector<2xT>
    %r = vector.insert %b, %y[1] : T into vector<2xT>""",
    "r:2xT",
)
idiom(
    "ub.unreachable",
    "i32",
    "n:i32:0..9 a:T",
    """
    %never = arith.cmpi sgt, %n, %w100 : i32
    cf.cond_br %never, ^dead, ^live
    ^dead:
    ub.unreachable
    ^live:
    %r = ADD %a, %k1 : T""",
    "r:T",
)
