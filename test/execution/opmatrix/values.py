"""Element types, their bytes, input generators and the comparison rules."""

import functools
import math
import re

import numpy as np

INF, NAN = math.inf, math.nan

# name: (exponent bits, mantissa bits, bias, what the special codes are)
FLOATS = {
    "f64": (11, 52, 1023, "ieee"),
    "f32": (8, 23, 127, "ieee"),
    "f16": (5, 10, 15, "ieee"),
    "bf16": (8, 7, 127, "ieee"),
    "f8E5M2": (5, 2, 15, "ieee"),
    "f8E4M3": (4, 3, 7, "ieee"),
    "f8E3M4": (3, 4, 3, "ieee"),
    "f8E4M3FN": (4, 3, 7, "fn"),
    "f8E5M2FNUZ": (5, 2, 16, "fnuz"),
    "f8E4M3FNUZ": (4, 3, 8, "fnuz"),
    "f8E4M3B11FNUZ": (4, 3, 11, "fnuz"),
    "f8E8M0FNU": (8, 0, 127, "scale"),
}
NATIVE = {"f16": "<f2", "f32": "<f4", "f64": "<f8"}


class Elem:
    """An element type. `i8r` is i8 kept in registers only, like the odd widths. `index64`
    is an index whose values need 64 bits."""

    def __init__(self, spec):
        self.is_float = spec in FLOATS
        self.name = spec[:-1] if re.fullmatch(r"i\d+r", spec) else spec
        if spec == "index64":
            self.name = "index"
        self.stored = self.name  # the element type of the buffer that carries it
        if self.is_float:
            ebits, self.mant, bias, self.kind = FLOATS[spec]
            self.bits = 8 if self.kind == "scale" else 1 + ebits + self.mant
            self.emin = 1 - bias
            if spec in NATIVE:
                self.max = float(np.finfo(NATIVE[spec]).max)
            else:
                table = code_table(spec)
                self.max = float(table[np.isfinite(table)].max())
        else:
            self.bits = {"index": 32, "index64": 64}.get(spec) or int(self.name[1:])
            self.min, self.max = -(1 << self.bits - 1), (1 << self.bits - 1) - 1
            if spec not in ("i1", "i8", "i16", "i32", "i64"):
                self.stored = "i32" if self.bits <= 32 else "i64"
        self.size = max(1, self.bits // 8)

    def wrap(self, value):
        return (int(value) - self.min) % (1 << self.bits) + self.min

    def unsigned(self, value):
        return int(value) % (1 << self.bits)


elem = functools.lru_cache(None)(Elem)


@functools.lru_cache(None)
def code_table(name):
    """The value of every bit pattern of a float type of at most 16 bits."""
    ebits, mbits, bias, kind = FLOATS[name]
    if kind == "scale":
        return np.append(2.0 ** (np.arange(255) - bias), NAN)
    codes = np.arange(1 << ebits + mbits)
    exp, frac = codes >> mbits, (codes & (1 << mbits) - 1) / (1 << mbits)
    half = np.where(exp == 0, frac * 2.0 ** (1 - bias), (1 + frac) * 2.0 ** (exp - bias))
    if kind == "ieee":
        top = exp == (1 << ebits) - 1
        half[top] = np.where(frac[top] == 0, INF, NAN)
    elif kind == "fn":
        half[-1] = NAN
    table = np.concatenate([half, -half])
    if kind == "fnuz":
        table[len(half)] = NAN
    return table


def round_to_codes(name, x, mode):
    """Bit patterns for x; finite values of x must be within the type's range."""
    table, kind = code_table(name), FLOATS[name][3]
    half = table if kind == "scale" else table[: len(table) // 2]
    steps = half[~np.isnan(half)]
    size, negative = np.abs(np.nan_to_num(x, nan=0, posinf=INF, neginf=INF)), np.signbit(x)
    low = np.clip(np.searchsorted(steps, size, "right") - 1, 0, len(steps) - 1)
    high = np.minimum(low + 1, len(steps) - 1)
    below, above = size - steps[low], steps[high] - size
    up = {
        "to_nearest_even": (below > above) | ((below == above) & (low % 2 == 1)),
        "to_nearest_away": below >= above,
        "toward_zero": np.zeros(len(x), bool),
        "upward": ~negative,
        "downward": negative,
    }[mode] & (below > 0)
    codes = np.where(up, high, low)
    if kind != "scale":
        codes = codes + len(half) * (negative & ((codes > 0) | (kind != "fnuz")))
    return np.where(np.isnan(x), np.flatnonzero(np.isnan(table[: len(half) + 1]))[-1], codes)


def encode(t, values, mode="to_nearest_even"):
    """Natural little-endian bytes; i1 takes one byte."""
    if not t.is_float:
        return np.array([t.unsigned(v) for v in values], f"<u{t.size}").tobytes()
    x = np.asarray(values, np.float64)
    with np.errstate(all="ignore"):
        if t.name in NATIVE and mode == "to_nearest_even":
            return x.astype(NATIVE[t.name]).tobytes()
        return round_to_codes(t.name, x, mode).astype(f"<u{t.size}").tobytes()


def decode(t, data):
    if not t.is_float:
        return np.frombuffer(data, f"<i{t.size}")
    if t.name in NATIVE:
        with np.errstate(all="ignore"):
            return np.frombuffer(data, NATIVE[t.name]).astype(np.float64)
    return code_table(t.name)[np.frombuffer(data, f"<u{t.size}")]


def generate(rng, t, how, count, slot):
    """`count` values. The first ones are edge values, laid out so that two
    neighbouring operands (slots) meet in every combination of them."""
    if callable(how):
        edges, draw = [], lambda: how(rng)
    elif isinstance(how, list):
        edges, draw = how, lambda: rng.choice(how)
    else:
        edges, draw = (float_source if t.is_float else int_source)(rng, t, how)
    n = len(edges)
    fixed = min(n * n if n <= 7 else n, count if n > 7 else count * 4 // 5)
    out = [edges[(j // n if slot % 2 and n <= 7 else j + slot // 2) % n] for j in range(fixed)]
    out += [draw() for _ in range(count - fixed)]
    if t.is_float:
        return decode(t, encode(t, out)).tolist()
    return [t.wrap(v) for v in out]


def int_source(rng, t, how):
    if how in ("", "any", "special"):

        def draw():
            bits = rng.choice([t.bits, t.bits, rng.randint(1, t.bits)])
            return rng.getrandbits(bits) - (1 << bits - 1)

        return ([0, 1] if t.bits == 1 else [0, 1, -1, t.min, t.max, 2, t.min + 1]), draw
    if how == "nonneg":
        return [0, 1, t.max, 2], lambda: rng.getrandbits(rng.randint(1, t.bits - 1))
    named = {"shift": f"0..{t.bits - 1}", "small": "-7..7", "factor": "-3..3"}
    lo, hi = map(int, named.get(how, how).split(".."))
    return [lo, hi], lambda: rng.randint(lo, hi)


def float_source(rng, t, how):
    def spread(lo, hi):
        return lambda: rng.choice([-1, 1]) * rng.uniform(1, 1.99) * 2.0 ** rng.randint(lo, hi)

    wide = spread(t.emin, int(math.log2(t.max)) - 2)
    mid = spread(-3, 3)
    if how in ("", "small"):  # sums and products of a few of these are exact
        return [], lambda: rng.randint(-8, 8) / 2
    if how == "factor":
        return [], lambda: rng.choice([-2, -1, -0.5, 0.5, 1, 2])
    if how == "any":
        return [0.0, -0.0, 1.0, -1.0, t.max, -t.max, 2.0**t.emin], wide
    if how == "special":
        return [0.0, -0.0, 1.0, -t.max, INF, -INF, NAN], lambda: rng.choice([wide, mid])()
    if how == "mid":
        return [1.0, -1.0, 2.5], mid
    if how == "midspecial":
        return [0.0, -0.0, 1.0, -2.5, INF, -INF, NAN], mid
    lo, hi = map(float, how.split(".."))
    return [lo, hi], lambda: rng.uniform(lo, hi)


# Tolerance classes. ULPS: units in the last place of the stored type.
# BOUNDS: the error may reach bound * (floor + |expected|); the three bounds
# are for f32 and f64, for f16, and for bf16.
ULPS = {"bits": 0, "exact": 0, "1ulp": 1, "3ulp": 3, "5ulp": 5}
BOUNDS = {
    "explog": ((2**-16, 2**-6, 2**-6), 0.5),
    "trig": ((2**-10, 2**-6, 2**-6), 1),
    "complex": ((2**-8, 2**-4, 2**-4), 1),
    "fused": ((2**-19, 2**-6, 2**-3), 1),
}


def mismatches(t, tolerance, got, want):
    """Indices at which the decoded values disagree. Any NaN equals any NaN;
    only the class `bits` tells the two zeros apart."""
    if not t.is_float:
        return np.flatnonzero(got != want)
    with np.errstate(all="ignore"):
        size = np.where(np.isfinite(want), np.abs(want), 0)
        if tolerance in ULPS:
            exponent = np.maximum(np.frexp(size)[1] - 1, t.emin)
            allowed = ULPS[tolerance] * 2.0 ** (np.where(size == 0, t.emin, exponent) - t.mant)
        else:
            bounds, floor = BOUNDS[tolerance]
            allowed = bounds[{"f16": 1, "bf16": 2}.get(t.name, 0)] * (floor + size)
        good = (got == want) | (np.abs(got - want) <= allowed)
        if tolerance == "bits":
            good &= np.signbit(got) == np.signbit(want)
        else:  # a device may flush a subnormal result
            good |= (got == 0) & (size < 2.0**t.emin) & np.isfinite(want) & (t.bits > 8)
        return np.flatnonzero(~(good | (np.isnan(got) & np.isnan(want))))
