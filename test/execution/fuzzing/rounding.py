"""The reference for ops on floats whose result is not simply the exact one, rounded.

Each returns values and their slack. docs/types.md states the accuracy that they allow for.
"""

import math

import numpy as np

from elements import FLOATS, round_float

DIVISION_ULPS = 2.5
# The largest of the functions' bounds. test/lit/Conversion/Types checks each against its own.
FUNCTION_ULPS, ULPS_PER_EXPONENT = 24, 12
# The error of these grows with the logarithm of their result.
STEEP = {"exp": np.exp, "exp2": np.exp2, "expm1": np.expm1, "sinh": np.sinh, "cosh": np.cosh}
STEEP |= {"erfc": np.vectorize(math.erfc, "d"), "powf": np.power}
FUNCTIONS = STEEP | {"sqrt": np.sqrt, "rsqrt": lambda x: 1 / np.sqrt(x), "cbrt": np.cbrt}
FUNCTIONS |= {name: getattr(np, name) for name in ("log", "log2", "log10", "log1p")}
FUNCTIONS |= {name: getattr(np, name) for name in ("sin", "cos", "tan", "tanh")}
FUNCTIONS |= {f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan", "tan2")}
FUNCTIONS |= {f"a{name}": getattr(np, f"arc{name}") for name in ("sinh", "cosh", "tanh")}
FUNCTIONS["erf"] = np.vectorize(math.erf, "d")


def within(value, error, element):
    """A result that is off by at most `error` before it is rounded to `element`."""
    error = np.where(np.isfinite(value), error, 0)
    low, high = round_float(value - error, element), round_float(value + error, element)
    rounded = round_float(value, element)
    is_exact = (low == high) | np.isnan(low) & np.isnan(high) & np.isfinite(error)
    slack = np.maximum(high - rounded, rounded - low)
    return value, np.where(is_exact, 0, np.where(np.isfinite(slack), slack, np.inf))


def within_ulps(value, ulps, element, computed_in):
    form, size = FLOATS[computed_in], np.abs(value)
    may_be_flushed = (size < 2 * form.smallest) & (size > form.smallest * form.epsilon**2)
    return within(value, ulps * form.epsilon * size + form.smallest * 2 * may_be_flushed, element)


def function(name, element, *arguments):
    value, ulps = FUNCTIONS[name](*arguments), FUNCTION_ULPS
    if name in STEEP:
        ulps = ulps + ULPS_PER_EXPONENT * np.abs(np.log(np.where(value == 0, 1, np.abs(value))))
    return within_ulps(value, ulps, element, "f64" if element == "f64" else "f32")


def quotient(a, b, element):
    value, slack = within_ulps(a / b, DIVISION_ULPS, element, element)
    # The reciprocal of such a divisor is subnormal, and Vulkan then bounds no error.
    is_huge = np.isfinite(b) & (np.abs(b) > 1 / FLOATS[element].smallest)
    return value, np.where(is_huge, np.inf, slack)


def multiply_add(a, b, c, element):
    """A device may round the product, or not."""
    form, product = FLOATS[element], a * b
    # numpy's own product is exact only if the factors are short.
    is_short = (round_float(a, "f32") == a) & (round_float(b, "f32") == b)
    is_exact = is_short & (round_float(product, element) == product) | (a == 0) | (b == 0)
    is_exact |= ~np.isfinite(a) | ~np.isfinite(b)
    size = np.abs(product)
    is_in_range = (size >= form.smallest) & (size <= form.largest)
    is_in_range |= (a == 0) | (b == 0) | ~np.isfinite(a) | ~np.isfinite(b)
    error = np.where(is_exact, 0, 2 * form.epsilon * (size + np.abs(c)))
    value, slack = within(product + c, error, element)
    return value, np.where(is_in_range, slack, np.inf)


def from_integer(integers, element):
    """On the way to a smaller float, an integer may be rounded to f32 first."""
    once = round_float(integers.astype(np.longdouble), element)
    if element == "f64":
        return once, 0
    twice = round_float(round_float(integers.astype(np.longdouble), "f32"), element)
    return once, np.nan_to_num(np.abs(once - twice))


def extremum(name, values, axis):
    """`maximumf` and `minimumf` pass NaN on and order the zeros. The other two do neither."""
    sign = 1 if name.startswith("max") else -1
    values = values * sign
    passes_nan = name.endswith("imumf")
    best = (np.maximum if passes_nan else np.fmax).reduce(values, axis)
    has_plus = np.any((values == 0) & ~np.signbit(values), axis)
    has_minus = np.any((values == 0) & np.signbit(values), axis)
    is_either_zero = (best == 0) & has_plus & has_minus & (not passes_nan)
    best = np.where(best == 0, np.where(has_plus, 0.0, -0.0), best)
    # The least slack that there is lets both zeros pass, and nothing else.
    return best * sign, np.where(is_either_zero, math.ulp(0), 0)


def sum_in_any_order(terms, axis, element, is_whole):
    """`is_whole` says that the terms are whole numbers, and so are their factors if they have any.

    That matters because a product may be added without being rounded first.
    """
    form, count = FLOATS[element], terms.shape[axis]
    size = np.where(np.isfinite(terms), np.abs(terms), 0).sum(axis)
    total = np.add.reduce(terms, axis, initial=-0.0)
    # A sum is -0 only if all terms are, whatever their order.
    total = np.where(total == 0, np.where(np.all(np.signbit(terms), axis), -0.0, 0.0), total)
    error = 2 * count * (form.epsilon * size + form.smallest)
    is_exact = is_whole & (size < 2.0**form.precision) | ~np.isfinite(total)
    # Some orders may overflow, and an infinite term may be a product that is never rounded.
    is_unknown = (size > math.sqrt(form.largest)) & ~(is_exact & np.isfinite(total))
    is_unknown |= np.any(terms == np.inf, axis) & np.any(terms == -np.inf, axis)
    is_unknown |= ~is_exact & (count * form.epsilon > 0.5)
    is_unknown &= ~np.any(np.isnan(terms), axis)
    return total, np.where(is_unknown, np.inf, np.where(is_exact, 0, error))


def half_sum_in_order(terms):
    """Sums each row in f16, which the compiler may not reorder."""
    partial = np.add.accumulate(terms.astype(np.float16), 1).astype(np.float64)
    is_subnormal = (partial != 0) & (np.abs(partial) < FLOATS["f16"].smallest)
    return partial[:, -1], np.where(is_subnormal.any(1), np.inf, 0)
