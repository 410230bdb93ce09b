"""Makes a value of any type from a value of any other, by casts that are defined for all inputs."""

import numpy as np

import rounding
from basics import arith, compare, random_predicate
from block import type_name
from cells import make_cells
from context import Trait
from elements import FLOATS, STORED, round_float, signed, width, wrap


def cast_text(name, value, element):
    return f"arith.{name} {value} : {value.type} to {type_name(element, value.shape)}"


def cast(block, name, value, element, compute=lambda x: x):
    return block.emit(cast_text(name, value, element), element, value.shape, compute, value)


def resize_integer(block, value, element, is_signed):
    def compute(x):
        if value.element == "index" and width(element) < 32:
            block.context.note(Trait.NARROWED_INDEX, wrap(x, element) != x)
        elif value.element == "index" and width(element) > 32 and not is_signed:
            block.context.note(Trait.WIDE_INDEX, x >= 2**31)
        return signed(x, value.element) if is_signed else x

    if "index" in (value.element, element):
        name = "index_cast" if is_signed else "index_castui"
    elif width(element) < width(value.element):
        name = "trunci"
    else:
        name = "extsi" if is_signed else "extui"
    return cast(block, name, value, element, compute)


def resize_float(block, value, element):
    def extend(cells):
        return make_cells(element, cells["value"], cells["slack"])

    def truncate(x):
        block.context.note(Trait.ROUNDING, np.isfinite(x) & (round_float(x, element) != x))
        return x

    if width(value.element) == width(element):
        value = resize_float(block, value, "f32")
    if width(value.element) > width(element):
        return cast(block, "truncf", value, element, truncate)
    return block.move(cast_text("extf", value, element), element, value.shape, extend, value)


def to_float(block, value, element, is_signed, most_bits=64):
    """Keeps the high `most_bits` of an integer."""
    if value.element == "index":
        value = resize_integer(block, value, "i64", is_signed)
    sign = "si" if is_signed else "ui"
    if most_bits < width(value.element):
        value = arith(block, f"shr{sign}", value, width(value.element) - most_bits)

    def compute(x):
        x = signed(x, value.element) if is_signed else x
        result, slack = rounding.from_integer(x, element)
        block.context.note(Trait.ROUNDING, result != x.astype(np.longdouble))
        return result, slack

    return cast(block, f"{sign}tofp", value, element, compute)


def to_integer_unchecked(block, value, element, is_signed):
    """The result is poison if the float does not fit."""
    if is_signed:
        return cast(block, "fptosi", value, element, lambda x: x.astype(np.int64))
    return cast(block, "fptoui", value, element, lambda x: np.trunc(x).astype(np.uint64))


def clamp(block, value, low, high):
    """NaN becomes `low`."""
    return arith(block, "minnumf", arith(block, "maxnumf", value, low), high)


def to_integer(block, value, element, is_signed):
    if element == "i1":
        return compare(block, random_predicate(block.choices, value.element), value, 0)
    if element == "index":
        return resize_integer(block, to_integer(block, value, "i64", is_signed), element, is_signed)
    form = FLOATS[value.element]
    high = min(2.0 ** (width(element) - is_signed) * (1 - form.epsilon / 2), form.largest)
    low = -high if is_signed else -0.5
    if not block.choices.one_in(3):
        return to_integer_unchecked(block, clamp(block, value, low, high), element, is_signed)
    tests = compare(block, "oge", value, low), compare(block, "ole", value, high)
    integer = to_integer_unchecked(block, value, element, is_signed)
    return block.select(arith(block, "andi", *tests), integer, 1)


def convert(block, value, element):
    """Returns `value`, or something of `element` that depends on it."""
    if value.element == element:
        return value
    if value.element in FLOATS and element in FLOATS:
        return resize_float(block, value, element)
    is_signed = block.choices.one_in(2)
    if value.element in FLOATS:
        return to_integer(block, value, element, is_signed)
    if element in FLOATS:
        most_bits = block.choices.pick([3, 7] + [14, 26, 64] * block.context.has_reals)
        return to_float(block, value, element, is_signed, most_bits)
    return resize_integer(block, value, element, is_signed)


def round_trip(block, value):
    """Casts to another type and straight back, which tempts a compiler to drop both casts."""
    pick, source = block.choices.pick, value.element
    is_signed = block.choices.one_in(2)
    if source in FLOATS:
        middle = pick([each for each in block.elements if each in FLOATS] + ["i32"])
        return convert(block, convert(block, value, middle), source)
    middle = pick([each for each in block.elements if each != source])
    if middle not in FLOATS:
        value = resize_integer(block, value, middle, is_signed)
        return resize_integer(block, value, source, is_signed != block.choices.one_in(4))
    if source in ("i1", "index"):
        return convert(block, convert(block, value, middle), source)
    # Even when it is rounded up, the integer must fit both types.
    most_bits = min(width(source) - 1, int(np.log2(FLOATS[middle].largest)))
    value = to_float(block, value, middle, is_signed, most_bits)
    return to_integer_unchecked(block, value, source, is_signed)


def reinterpret(block, value):
    """A bitcast between f16, f32 or f64 and the integer of its width. A NaN's bits are unknown."""
    real = value.element if value.element in FLOATS else f"f{width(value.element)}"
    whole = f"i{width(real)}"

    def compute(x):
        if value.element == real:
            return x.astype(STORED[real]).view(STORED[whole]), np.where(np.isnan(x), np.inf, 0)
        result = x.astype(STORED[whole]).view(STORED[real]).astype(np.float64)
        return result, np.where(np.isnan(result), np.inf, 0)

    return cast(block, "bitcast", value, whole if value.element == real else real, compute)


def get(block, element, shape=None):
    """Returns a value of this type, made from the pool."""
    ready = [each for each in block.pool[::-1] if (each.element, each.shape) == (element, shape)]
    if ready and not block.choices.one_in(2):
        return block.choices.pick(ready[:3])
    return convert(block, block.reshape(block.any(), shape), element)


def like(block, value):
    return get(block, value.element, value.shape)


def combine(block, a, b):
    """Returns a value like `a` that depends on both, so that a fault in either can be seen."""
    names = ["addf", "mulf", "maximumf"] if a.element in FLOATS else ["addi", "xori"]
    b = convert(block, block.reshape(b, a.shape), a.element)
    return arith(block, block.choices.pick(names), a, b)


def index_below(block, limit):
    """Returns an index that is in range whatever the data, in one of the usual ways."""
    kind = block.choices.below(4) if "index" in block.elements else 0
    if kind == 0:
        return resize_integer(
            block, arith(block, "remui", get(block, "i32"), limit), "index", False
        )
    index = get(block, "index")
    if kind == 1:
        return arith(block, "remui", index, limit)
    if kind == 2:
        return arith(block, "minui", index, limit - 1)
    return arith(block, "minsi", arith(block, "maxsi", index, 0), limit - 1)
