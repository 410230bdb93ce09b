"""Whole powers with a negative exponent, over the whole range of their results.

At the ends of that range x^n is subnormal or overflows, although x^-n is finite and not zero.
"""

import numpy as np

import device

EDGES = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan]
CONSTANTS = [2, 3, 5, 32]


def draw(dtype, n):
    """Bases for which x^-n has any size, and above all is near overflow or underflow."""
    rng, limits = np.random.default_rng(n), np.finfo(dtype)
    least = limits.minexp - limits.nmant
    ranges = [(limits.maxexp - 3, limits.maxexp + 1), (least - 2, limits.minexp + 2)]
    sizes = np.concatenate([rng.uniform(*ends, 40) for ends in [*ranges, (2 * least, -2 * least)]])
    x = (2 ** (-sizes / n) * rng.choice([-1, 1], len(sizes))).astype(dtype)
    return np.append(x[abs(x) >= limits.tiny], np.array(EDGES, dtype))


def check(name, got, x, n, keeps_subnormals):
    want = x.astype(np.longdouble) ** -n
    rounded = want.astype(x.dtype)
    good = abs(got - want) <= (n + 4) * np.spacing(abs(rounded))
    good |= (got == rounded) | (np.isnan(got) & np.isnan(want))
    if not keeps_subnormals:
        good |= (abs(want) < np.finfo(x.dtype).tiny) & (got == 0)
    good &= np.isnan(want) | (np.signbit(got) == np.signbit(want))
    device.expect(name, good, got, rounded, x, n)


def check_real(target, t, dtype):
    columns = [(draw(dtype, n), n) for n in [1, *CONSTANTS, 64, 129]]
    x = np.concatenate([x for x, _ in columns])
    n = np.concatenate([np.full(len(x), n, np.int32) for x, n in columns])
    cases = [(f"%r = math.fpowi %x, %n : {t}, i32", n)]
    for k in CONSTANTS:
        power = f"%_y = arith.constant -{k}.0 : {t}\n%r = math.powf %x, %_y : {t}"
        cases.append((power, np.full_like(n, k)))
    power = f"%_n = arith.constant -4 : i32\n%r = math.fpowi %x, %_n : {t}, i32"
    cases.append((power, np.full_like(n, 4)))
    inputs = {"x": (t, x), "n": ("i32", -n)}
    rows = device.evaluate(target, inputs, t, dtype, [program for program, _ in cases])
    is_emulated = (target, t) == ("minimal", "f64")
    for row, (program, exponent) in zip(rows, cases, strict=True):
        check(f"{program} on {target}", row, x, exponent, is_emulated)


def check_complex():
    z = np.array([1e-19, 6e-20 + 4e-20j, 2e-13j, 3e18 - 1e18j], np.complex64)
    n = np.array([-2, -2, -3, -2], np.int32)
    inputs = {"z": ("complex<f32>", z), "n": ("i32", n)}
    program = "%r = complex.powi %z, %n : complex<f32>, i32"
    [got] = device.evaluate("minimal", inputs, "complex<f32>", np.complex64, [program])
    want = z.astype(complex) ** n
    device.expect("complex.powi", abs(got - want) <= 4e-5 * abs(want), got, want, z, n)


np.seterr(all="ignore")
check_real("minimal", "f32", np.float32)
check_real("floats-only", "f64", np.float64)
check_real("minimal", "f64", np.float64)
check_complex()
device.use_least_accurate_device()
check_real("minimal", "f32", np.float32)
device.finish()
