"""The accuracy and the edge values of each math function, as docs/types.md states them.

Prints the largest error of each, in units in the last place (ULP).
"""

import itertools
import math

import numpy as np

import device

EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, -3.0, 1.5, -2.5, np.inf, -np.inf, np.nan]


def from_libm(function):
    return lambda x: np.vectorize(function)(x.astype(float))


def by_argument(x, _):
    return abs(x)


def by_result(*operands):
    return abs(np.log(abs(operands[-1])))


# name: (reference, bound in ULP, growth as a function of the operands and the result, and the
# further ULP for each unit of it if that is not 2)
UNARY = {
    "sqrt": (np.sqrt, 4, None),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 4, None),
    "cbrt": (np.cbrt, 4, None),
    "exp": (np.exp, 4, by_result),
    "exp2": (np.exp2, 4, None),
    "expm1": (np.expm1, 8, by_argument),
    "log": (np.log, 4, None),
    "log2": (np.log2, 4, None),
    "log10": (np.log10, 8, None),
    "log1p": (np.log1p, 8, None),
    "sin": (np.sin, 4, None),
    "cos": (np.cos, 4, None),
    "tan": (np.tan, 8, None),
    "asin": (np.arcsin, 8, None),
    "acos": (np.arccos, 8, None),
    "atan": (np.arctan, 4, None),
    "sinh": (np.sinh, 8, by_argument),
    "cosh": (np.cosh, 8, by_argument),
    "tanh": (np.tanh, 8, None),
    "asinh": (np.arcsinh, 8, None),
    "acosh": (np.arccosh, 8, None),
    "atanh": (np.arctanh, 8, None),
    "erf": (from_libm(math.erf), 8, None),
    "erfc": (from_libm(math.erfc), 8, by_result),
    "roundeven": (np.rint, 0, None),
    "trunc": (np.trunc, 0, None),
    "round": (lambda x: np.copysign(np.floor(abs(x) + 0.5), x), 0, None),
}
BINARY = {
    "math.atan2": (np.arctan2, 4, None),
    "math.powf": (np.power, 4, by_result, 4),
    "math.copysign": (np.copysign, 0, None),
    "arith.remf": (np.fmod, 0, None),
}

# The bounds above are lavapipe's. These, which the manual states, hold on a device that makes all
# the errors that Vulkan allows. name: (bound in ULP, further ULP for each unit of growth)
VULKAN_BOUNDS = {
    "rsqrt": (2, 0),
    "sqrt": (7, 0),
    "exp": (3, 2),
    "expm1": (8, 4),
    "erfc": (24, 5),
    "math.powf": (4, 12),
    **dict.fromkeys(["cbrt", "exp2", "sin", "cos"], (4, 0)),
    **dict.fromkeys(["log", "log2", "log10", "log1p", "erf"], (16, 0)),
    **dict.fromkeys(["tan", "atan", "math.atan2", "tanh", "atanh"], (16, 0)),
    **dict.fromkeys(["asin", "acos", "asinh", "acosh"], (24, 0)),
    **dict.fromkeys(["sinh", "cosh"], (24, 4)),
}


def draw(dtype, count, seed):
    """Numbers of every normal magnitude, moderate ones, and ones next to 1 and to k pi / 2."""
    rng, limits = np.random.default_rng(seed), np.finfo(dtype)
    sizes = [
        2 ** rng.uniform(limits.minexp + 2, limits.maxexp, count),
        2 ** rng.uniform(-12, 10, count),
        rng.uniform(0, 5, count),
        1 + rng.choice([-1, 1], count) * 2 ** rng.uniform(-limits.nmant, -1, count),
        rng.integers(1, 10**6, count) * (np.pi / 2),
    ]
    return rng.permutation(np.concatenate(sizes) * rng.choice([-1, 1], 5 * count)).astype(dtype)


def check(name, row, operands, reference, bound, growth, slope=2):
    limits = np.finfo(row.dtype)
    operands = [operand.astype(np.longdouble) for operand in operands]
    want = reference(*operands)
    rounded = want.astype(row.dtype)
    error = abs(row - want) / np.spacing(abs(rounded))
    allowed = bound + (slope * growth(*operands, want) if growth else 0)
    # A zero or an infinity must be exact. A subnormal may be flushed.
    is_edge = ~np.isfinite(rounded) | (want == 0)
    is_tiny = (abs(want) < 2 * limits.tiny) & ~is_edge
    is_same = (row == rounded) & (np.signbit(row) == np.signbit(rounded))
    good = np.where(is_edge, is_same | np.isnan(row) & np.isnan(want), error <= allowed)
    good |= is_tiny & (abs(row) <= 2 * limits.tiny)
    device.expect(name, good, row, rounded, *operands)
    print(f"{name:20} {error[good & ~is_edge & ~is_tiny].max():7.1f}")


def extremum(sign):
    """IEEE 754's maximum or minimum: NaN wins, and -0 is below +0."""

    def function(x, y):
        tie = np.where(np.signbit(x) == (sign < 0), x, y)
        return np.where(x == y, tie, sign * np.maximum(sign * x, sign * y))

    return function


def check_constant_operands(target, t, x):
    """A constant second operand selects other code."""
    cases = [("math.powf", np.power, y, 8) for y in (0.0, 1.0, 2.0, 5.0, -1.0, -2.0)]
    for name, sign in (("arith.maximumf", 1), ("arith.minimumf", -1)):
        cases += [(name, extremum(sign), y, 0) for y in (0.0, -0.0, 1.0, -1.0)]
    programs = [
        f"%_y = arith.constant {y} : {t}\n%r = {name} %x, %_y : {t}" for name, _, y, _ in cases
    ]
    rows = device.evaluate(target, {"x": (t, x)}, t, x.dtype, programs)
    for (name, reference, y, bound), row in zip(cases, rows, strict=True):
        check(f"{name} {y} {t}", row, [x, np.full_like(x, y)], reference, bound, None)


np.seterr(all="ignore")
for t, dtype, target in (("f32", np.float32, "minimal"), ("f64", np.float64, "floats-only")):
    x = np.append(draw(dtype, 4096, 0), np.array(EDGES, dtype))
    programs = [f"%r = math.{name} %x : {t}" for name in UNARY]
    rows = device.evaluate(target, {"x": (t, x)}, t, dtype, programs)
    for (name, entry), row in zip(UNARY.items(), rows, strict=True):
        check(f"math.{name} {t}", row, [x], *entry)

    pairs = np.array(list(itertools.product(EDGES, EDGES)), dtype).T
    x, y = (np.append(draw(dtype, 1024, seed), pairs[seed]) for seed in (0, 1))
    programs = [f"%r = {name} %x, %y : {t}" for name in BINARY]
    rows = device.evaluate(target, {"x": (t, x), "y": (t, y)}, t, dtype, programs)
    for (name, entry), row in zip(BINARY.items(), rows, strict=True):
        keep = ~np.isnan(y) if name == "math.copysign" else ...
        check(f"{name} {t}", row[keep], [x[keep], y[keep]], *entry)
    check_constant_operands(target, t, np.array([*EDGES, 0.3, -7.7], dtype))

# An emulated f64 has the same formulas. Each is long, so these few stand for all.
x, y = (np.append(draw(np.float64, 256, seed), pairs[seed]) for seed in (0, 1))
for name in ("exp", "log", "sin", "rsqrt", "atan2", "powf"):
    operands = [x] if name in UNARY else [x, y]
    program = f"%r = math.{name} {', '.join(['%x', '%y'][: len(operands)])} : f64"
    [row] = device.evaluate("minimal", {"x": ("f64", x), "y": ("f64", y)}, "f64", "f8", [program])
    check(f"emulated {name} f64", row, operands, *(UNARY.get(name) or BINARY[f"math.{name}"]))

device.use_least_accurate_device()
x, y = (draw(np.float32, 4096, seed) for seed in (0, 1))
programs = [
    f"%r = math.{name} %x : f32" if name in UNARY else f"%r = {name} %x, %y : f32"
    for name in VULKAN_BOUNDS
]
rows = device.evaluate("minimal", {"x": ("f32", x), "y": ("f32", y)}, "f32", "f4", programs)
for (name, (bound, slope)), row in zip(VULKAN_BOUNDS.items(), rows, strict=True):
    reference, _, growth, *_ = (UNARY | BINARY)[name]
    operands = [x] if name in UNARY else [x, y]
    check(f"{name} at worst", row, operands, reference, bound, growth, slope)
device.finish()
