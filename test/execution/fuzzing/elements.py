"""The element types, and how numpy holds their values.

An integer is a uint64 with zeros above its width. A float is a float64 that its type can hold.
"""

import dataclasses

import numpy as np


@dataclasses.dataclass(frozen=True)
class Format:
    width: int
    precision: int  # With the implicit bit.
    smallest: float  # The smallest that is not subnormal.
    largest: float
    has_infinity: bool = True

    @property
    def epsilon(self):
        """One ULP of 1, and so the most that an ULP can be of any normal number."""
        return 2.0 ** (1 - self.precision)


INTEGERS = ["i32", "i8", "i64", "i16", "i1", "i4", "i13", "i24", "i48", "index"]
FLOATS = {
    "f32": Format(32, 24, 2.0**-126, 2.0**128 - 2.0**104),
    "f16": Format(16, 11, 2.0**-14, 65504.0),
    "bf16": Format(16, 8, 2.0**-126, 2.0**128 - 2.0**120),
    "f8E4M3FN": Format(8, 4, 2.0**-6, 448.0, has_infinity=False),
    "f8E5M2": Format(8, 3, 2.0**-14, 57344.0),
    "f64": Format(64, 53, 2.0**-1022, float(np.finfo(np.float64).max)),
}
# The elements of arguments and results, with their types in memory.
STORED = {"i32": "i4", "f32": "f4", "i8": "i1", "i64": "i8", "i16": "i2", "f16": "f2", "i1": "?"}
STORED |= {"f64": "f8", "index": "i4"}


def width(element):
    if element in FLOATS:
        return FLOATS[element].width
    return 64 if element == "index" else int(element[1:])


def round_float(array, element):
    """Rounds once, to nearest even. Give integers of 64 bits as long doubles."""
    form, array = FLOATS[element], np.asarray(array)
    if element in ("f32", "f64"):
        return array.astype(STORED[element]).astype(np.float64)
    array = array.astype(np.result_type(array.dtype, np.float64))
    exponent = np.frexp(np.maximum(np.abs(array), form.smallest))[1] - form.precision
    rounded = np.ldexp(np.rint(np.ldexp(array, -exponent)), exponent).astype(np.float64)
    overflow = np.inf if form.has_infinity else np.nan
    return np.where(np.abs(rounded) > form.largest, rounded * overflow, rounded)


def wrap(array, element):
    """Rounds a float, or drops the high bits of an integer."""
    if element in FLOATS:
        return round_float(array, element)
    return np.asarray(array).astype(np.uint64) & np.uint64(2 ** width(element) - 1)


def signed(array, element):
    unused = 64 - width(element)
    return (array << np.uint64(unused)).astype(np.int64) >> unused


def is_wide(array):
    """Which of these indices do not fit 32 signed bits."""
    return signed(array, "i32") != signed(array, "index")


def is_special(array):
    return ~np.isfinite(array) | (array == 0) & np.signbit(array)


def literal(number, element):
    """MLIR's spelling of a value that `wrap` has made."""
    if element not in FLOATS:
        return str(signed(number, element) if element == "index" else number)
    if np.isfinite(number):
        return np.format_float_scientific(number, trim="0")
    form = FLOATS[element]
    sign = 2 ** (form.width - 1)
    infinity = sign - 2 ** (form.precision - 1)
    bits = sign - 1 if np.isnan(number) else infinity if number > 0 else sign + infinity
    return f"0x{bits:X}"
