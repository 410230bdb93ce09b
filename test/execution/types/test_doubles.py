"""Emulated f64 has IEEE 754's results, bit for bit, with and without Int64.

An argument multiplies the number of random cases.
"""

import itertools
import math
import operator
import sys
from fractions import Fraction

import numpy as np

import device

COUNT = 4096 * (int(sys.argv[1]) if len(sys.argv) > 1 else 1)
LIMITS = np.finfo("f8")
SIZES = [0, 5e-324, 1.5e-323, LIMITS.tiny - 5e-324, LIMITS.tiny, 2.0**-537, 2.0**-53, 0.5 - 2**-54]
SIZES += [0.5, 1 - 2**-53, 1, 1 + 2**-52, 1.5, 2 - 2**-52, 2.5, 3, 2.0**52 - 0.5, 2.0**52, 2.0**53]
SIZES += [2.0**512, 2.0**970, LIMITS.max, np.inf, np.nan]
EDGES = np.array([*SIZES, *(-float(size) for size in SIZES)])
rng = np.random.default_rng(0)


def draw(fields, count=COUNT):
    """Numbers with these exponent fields. Runs of zeros and ones make ties and long carries."""

    def bits():
        return rng.integers(0, 2**52, count, "u8")

    def run():
        return (np.uint64(1) << rng.integers(0, 53, count, "u8")) - np.uint64(1)

    kinds = [bits(), bits() & ~run(), bits() | run(), run() ^ run(), bits() & run()]
    fraction = np.choose(rng.integers(0, len(kinds), count), kinds)
    top = np.clip(fields, 0, 2046) + 2048 * rng.integers(0, 2, count)
    return (top.astype("u8") << np.uint64(52) | fraction).view("f8")


def near(center, spread):
    return draw(center + rng.integers(-spread, spread + 1, COUNT))


def field(x):
    return (x.view("i8") >> 52) & 2047


def nudge(x):
    return (x.view("i8") + rng.integers(-2, 3, len(x))).view("f8")


def draw_pairs():
    x, tiny, plain = near(1023, 1030), near(20, 60), near(1023, 30)
    pairs = [
        np.array(list(itertools.product(EDGES, EDGES))).T,
        (x, near(1023, 1030)),
        (x, near(field(x), 60)),  # Sums that round.
        (x, near(field(x), 1)),
        (x, -nudge(x)),  # Sums that cancel.
        (tiny, near(20, 60)),
        (tiny, plain),  # Subnormal products and quotients.
        (near(2030, 30), plain),  # Those that overflow.
        (nudge(x * plain), plain),  # Quotients that are almost exact.
    ]
    return (np.concatenate(side) for side in zip(*pairs, strict=True))


def fma(x, y, z):
    if not (math.isfinite(x) and math.isfinite(y)):
        return x * y + z
    if not math.isfinite(z):
        return z
    exact = Fraction(x) * Fraction(y) + Fraction(z)
    if exact == 0:
        return x * y + z
    if abs(exact) >= 2**1024 - 2**970:
        return math.inf if exact > 0 else -math.inf
    return float(exact)


def check(target, inputs, result, cases):
    """`cases` maps the text of an op to what it must give."""
    dtype = np.asarray(next(iter(cases.values()))).dtype
    programs = [op if "%r" in op else f"%r = {op}" for op in cases]
    rows = device.evaluate(target, inputs, result, dtype, programs)
    for (op, want), got in zip(cases.items(), rows, strict=True):
        good = got.view(f"u{dtype.itemsize}") == want.view(f"u{dtype.itemsize}")
        good |= (got != got) & (want != want)
        columns = (column for _, column in inputs.values())
        device.expect(f"{target}: {op}", good, got, want, *columns)


def check_binary(target):
    x, y = draw_pairs()
    is_less = (x < y) | (x == y) & np.signbit(x)
    least, most = np.where(is_less, x, y), np.where(is_less, y, x)
    unordered, number = np.isnan(x) | np.isnan(y), np.where(np.isnan(x), y, x)
    cases = {
        "arith.addf": x + y,
        "arith.subf": x - y,
        "arith.mulf": x * y,
        "arith.divf": x / y,
        "arith.remf": np.fmod(x, y),
        "arith.minimumf": np.where(unordered, np.nan, least),
        "arith.maximumf": np.where(unordered, np.nan, most),
        "arith.minnumf": np.where(unordered, number, least),
        "arith.maxnumf": np.where(unordered, number, most),
        "math.copysign": np.copysign(x, y),
    }
    inputs = {"x": ("f64", x), "y": ("f64", y)}
    check(target, inputs, "f64", {f"{op} %x, %y : f64": want for op, want in cases.items()})

    cases = {"ord": ~unordered, "uno": unordered}
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        holds = getattr(operator, name)(x, y)
        cases |= {f"o{name}": holds & ~unordered, f"u{name}": holds | unordered}
    check(target, inputs, "i1", {f"arith.cmpf {p}, %x, %y : f64": w for p, w in cases.items()})


def check_fma(target):
    x, y = (side[::4] for side in draw_pairs())
    product, count = x * y, len(x)
    addends = [-product, -nudge(product), rng.choice(EDGES, count)]
    addends.append(draw(field(product) + rng.integers(-120, 120, count), count))
    triples = [(x, y, z) for z in addends]
    few = np.array([0, -0.0, 5e-324, 1, -1, LIMITS.max, np.inf, -np.inf, np.nan])
    triples.append(np.array(list(itertools.product(few, repeat=3))).T)
    x, y, z = (np.concatenate(side) for side in zip(*triples, strict=True))
    want = np.array(list(map(fma, x.tolist(), y.tolist(), z.tolist())))
    inputs = {"x": ("f64", x), "y": ("f64", y), "z": ("f64", z)}
    check(target, inputs, "f64", {"math.fma %x, %y, %z : f64": want})


def check_unary(target):
    squares = near(1023, 500) ** 2
    x = np.concatenate([EDGES, near(1023, 1030), near(1048, 30), near(0, 2), nudge(squares)])
    cases = {
        "arith.negf": -x,
        "math.absf": abs(x),
        "math.sqrt": np.sqrt(x),
        "math.floor": np.floor(x),
        "math.ceil": np.ceil(x),
        "math.trunc": np.trunc(x),
        "math.roundeven": np.rint(x),
        "math.round": np.copysign(np.floor(abs(x)) + (abs(x) % 1 >= 0.5), x),
    }
    check(target, {"x": ("f64", x)}, "f64", {f"{op} %x : f64": w for op, w in cases.items()})
    cases = {"isnan": np.isnan(x), "isinf": np.isinf(x), "isfinite": np.isfinite(x)}
    cases["isnormal"] = np.isfinite(x) & (abs(x) >= LIMITS.tiny)
    check(target, {"x": ("f64", x)}, "i1", {f"math.{op} %x : f64": w for op, w in cases.items()})


def check_integers(target):
    for width in (8, 32, 64):
        t, signed, unsigned = f"i{width}", f"i{width // 8}", f"u{width // 8}"
        n = rng.integers(0, 2**64, COUNT, "u8") >> rng.integers(0, 64, COUNT, "u8")
        ties = (n >> np.uint64(10) << np.uint64(10)) | np.uint64(2**63)
        ends = np.array([0, 2 ** (width - 1), 2**width - 1], "u8")
        n = np.concatenate([n, -n, ties, ties >> np.uint64(1), ends]).astype(unsigned)
        cases = {"sitofp": n.view(signed).astype("f8"), "uitofp": n.astype("f8")}
        cases = {f"arith.{op} %n : {t} to f64": want for op, want in cases.items()}
        check(target, {"n": (t, n)}, "f64", cases)

        x = np.append(near(1023 + width // 2, width // 2 + 3), [0, -0.9, -(2.0 ** (width - 1))])
        for op, dtype in (("fptosi", signed), ("fptoui", unsigned)):
            least = float(np.iinfo(dtype).min)
            fits = x[(np.trunc(x) >= least) & (x < least + 2.0**width)]
            cases = {f"arith.{op} %x : f64 to {t}": fits.astype(dtype)}
            check(target, {"x": ("f64", fits)}, t, cases)


def check_singles(target):
    single = rng.integers(0, 2**32, COUNT, "u4")
    single = np.append(single, single >> rng.integers(8, 32, COUNT, "u4")).view("f4")
    single = np.concatenate([single, EDGES.astype("f4"), np.array([np.finfo("f4").max], "f4")])
    check(
        target, {"x": ("f32", single)}, "f64", {"arith.extf %x : f32 to f64": single.astype("f8")}
    )

    halfway = single.astype("f8") + np.spacing(single).astype("f8") / 2
    x = np.concatenate(
        [EDGES, near(1023, 160), single, halfway, nudge(halfway), [2.0**128 - 2.0**103]]
    )
    even = x.astype("f4")
    down = np.where(even > x, np.nextafter(even, np.float32(-np.inf)), even)
    up = np.where(even < x, np.nextafter(even, np.float32(np.inf)), even)
    is_tie = up - x == x - down
    modes = {
        "": even,
        "to_nearest_even": even,
        "to_nearest_away": np.where(is_tie, np.where(x < 0, down, up), even),
        "toward_zero": np.where(x < 0, up, down),
        "upward": up,
        "downward": down,
    }
    cases = {f"arith.truncf %x {mode} : f64 to f32": want for mode, want in modes.items()}
    check(target, {"x": ("f64", x)}, "f32", cases)


def check_folds(target):
    """Ops that are moved to f32 give what they would in f64."""
    a, b = (np.append(near(1023, 20), rng.choice(EDGES, 512)).astype("f4") for _ in range(2))
    tenth = np.float32(0.1)
    a[:3] = np.nextafter(tenth, np.float32(0)), tenth, np.nextafter(tenth, np.float32(1))
    x, y = a.astype("f8"), b.astype("f8")
    inputs = {"a": ("f32", a), "b": ("f32", b)}
    extend = "%_x = arith.extf %a : f32 to f64\n%_y = arith.extf %b : f32 to f64\n"
    cases = {
        f"{extend}%_z = arith.{op} %_x, %_y : f64\n%r = arith.truncf %_z : f64 to f32": z.astype(
            "f4"
        )
        for op, z in {"addf": x + y, "subf": x - y, "mulf": x * y, "divf": x / y}.items()
    }
    choose = "%_c = arith.cmpf olt, %_x, %_y : f64\n%_k = arith.constant 0.1 : f64\n"
    choose += "%_z = arith.select %_c, %_x, %_k : f64\n%r = arith.truncf %_z : f64 to f32"
    cases[extend + choose] = np.where(x < y, x, 0.1).astype("f4")
    whole = "%_n = arith.bitcast %a : f32 to i32\n%_z = arith.sitofp %_n : i32 to f64\n"
    cases[whole + "%r = arith.truncf %_z : f64 to f32"] = a.view("i4").astype("f4")
    check(target, inputs, "f32", cases)

    cases = {
        "arith.negf %_x": -x,
        "math.absf %_x": abs(x),
        "math.floor %_x": np.floor(x),
        "math.roundeven %_x": np.rint(x),
        "math.copysign %_x, %_y": np.copysign(x, y),
    }
    check(target, inputs, "f64", {f"{extend}%r = {op} : f64": w for op, w in cases.items()})

    cases = {}
    for bound in np.array([0.1, float(tenth), -1e300, 1e-300, -1e-42, -np.inf]):
        constant = f"{extend}%_c = arith.constant {bound.view('u8'):#x} : f64\n"
        for name in ("eq", "lt", "le", "gt", "ge"):
            holds = getattr(operator, name)
            cases[f"{constant}%r = arith.cmpf o{name}, %_x, %_c : f64"] = holds(x, bound)
            cases[f"{constant}%r = arith.cmpf u{name}, %_c, %_x : f64"] = holds(bound, x) | (x != x)
    check(target, inputs, "i1", cases)


def check_exchanges(target):
    """Invocations meet in atomics and in subgroups. The sums are exact, in any order."""
    x = rng.integers(1, 2**44, 64) / 1024
    body = """
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c2 = arith.constant 2 : index
        %w1 = arith.constant 1 : i32
        %x = memref.load %in[%i] : memref<64xf64>
        %a = memref.atomic_rmw addf %x, %totals[%c0] : (f64, memref<3xf64>) -> f64
        %b = memref.atomic_rmw maximumf %x, %totals[%c1] : (f64, memref<3xf64>) -> f64
        %size = gpu.subgroup_size : index
        %whole = arith.index_cast %size : index to i32
        %real = arith.sitofp %whole : i32 to f64
        memref.store %real, %totals[%c2] : memref<3xf64>
        %pair = vector.broadcast %x : f64 to vector<2xf64>
        %moved, %valid = gpu.shuffle xor %pair, %w1, %whole : vector<2xf64>
        %other = vector.extract %moved[1] : f64 from vector<2xf64>
        memref.store %other, %out[%c0, %i] : memref<3x64xf64>
        %all = gpu.subgroup_reduce add %x : (f64) -> f64
        memref.store %all, %out[%c1, %i] : memref<3x64xf64>
        %two = gpu.subgroup_reduce add %x cluster(size = 2) : (f64) -> f64
        memref.store %two, %out[%c2, %i] : memref<3x64xf64>"""
    arguments = "%in: memref<64xf64>, %totals: memref<3xf64>, %out: memref<3x64xf64>"
    _, totals, rows = device.run(target, arguments, body, [x, np.zeros(3), np.zeros((3, 64))], 64)
    device.expect_equal("atomics", totals[:2], [x.sum(), x.max()])
    size, other = int(totals[2]), x[np.arange(64) ^ 1]
    device.expect_equal("shuffle", rows[0], other)
    device.expect_equal("subgroup", rows[1], np.repeat(x.reshape(-1, size).sum(axis=1), size))
    device.expect_equal("cluster", rows[2], x + other)


np.seterr(all="ignore")
for target in ("minimal", "no-storage"):
    check_binary(target)
    check_fma(target)
    check_unary(target)
    check_integers(target)
    check_singles(target)
check_folds("minimal")
check_exchanges("no-floats")
device.finish()
