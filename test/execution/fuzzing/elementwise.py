"""Chooses elementwise ops. No input makes one undefined: divisors and shifts are made safe."""

import functools

import numpy as np

import rounding
from basics import BINARY, DIVISIONS, EXACT, EXTREMA, SHIFTS, arith, compare, random_predicate
from casts import convert, get, like, reinterpret, resize_integer, round_trip
from context import Trait, special_floats
from elements import FLOATS, STORED, signed, width, wrap

# Factors and divisors of sample rates and hashes, and the neighbours of 2^31 and 2^32.
LARGE = [44100, 48000, 2**16, 10**6 + 3, 2**31 - 1, 2**31, 3 * 10**9, 2**32, 2**32 + 5, 3**30]


def count_bits(array):
    bits = np.unpackbits(np.ascontiguousarray(array)[..., None].view(np.uint8), -1)
    return bits.sum(-1, np.uint64)


def smear_down(array):
    for shift in (1, 2, 4, 8, 16, 32):
        array = array | array >> np.uint64(shift)
    return array


UNARY = {
    "ctpop": lambda x, element: count_bits(x),
    "ctlz": lambda x, element: np.uint64(width(element)) - count_bits(smear_down(x)),
    "cttz": lambda x, element: count_bits(wrap(~x & (x - np.uint64(1)), element)),
    "absi": lambda x, element: np.abs(signed(x, element)),
}
ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "roundeven": np.rint}
ROUNDINGS["round"] = lambda x: np.trunc(x) + np.copysign(np.abs(x - np.trunc(x)) >= 0.5, x)
AFFINE = {"floordiv": np.floor_divide, "ceildiv": DIVISIONS["ceildivsi"], "mod": np.remainder}


def positive_constant(block, element):
    fitting = [n for n in [3, 7, 1, 4, 10, *LARGE] if n < 2 ** (width(element) - 1)]
    return block.choices.pick(fitting)


def high_product(block, a):
    b, sign, low = like(block, a), block.choices.pick(["ui", "si"]), block.fresh(a.element)

    def compute(*arrays):
        x, y = ((signed(each, a.element) if sign == "si" else each) for each in arrays)
        return (x.astype(object) * y.astype(object) >> width(a.element)) % 2**64

    text = f"arith.mul{sign}_extended {a}, {b} : {a.type}"
    high = block.emit(text, a.element, a.shape, compute, a, b)
    block.lines[-1] = f"{low}, {block.lines[-1]}"
    return high


def affine_apply(block, a):
    """Overflow is undefined in an affine map, so its operand and its factor have 32 bits."""
    a = resize_integer(block, convert(block, a, "i32"), "index", True)
    pick = block.choices.pick
    factor, term, name = pick([1, -3, *LARGE[:5]]), pick([0, -7, 2**33]), pick([*AFFINE])
    divisor = positive_constant(block, "index")
    text = f"affine.apply affine_map<(d) -> ((d * {factor} + {term}) {name} {divisor})>({a})"

    def compute(x):
        dividend = signed(x, "index") * factor + term
        block.context.note(Trait.WIDE_INDEX, np.maximum(np.abs(dividend), divisor) >= 2**31)
        return AFFINE[name](dividend, divisor)

    return block.emit(text, "index", None, compute, a)


def rescale(block, a):
    """As in `i * 44100 / 48000`, where only the product is large."""
    product = arith(block, "muli", a, positive_constant(block, a.element))
    name = block.choices.pick([*DIVISIONS])
    return arith(block, name, product, positive_constant(block, a.element))


def integer_op(block, a):
    pick, bits = block.choices.pick, width(a.element)
    kind = block.choices.below(12) if bits > 1 else 0
    if kind < 4:
        return arith(block, pick([*BINARY]), a, like(block, a))
    if kind < 6:
        constant = pick([1, -1, 7, 0, 2 ** (bits - 1), -(2**31), *LARGE])
        return arith(block, pick([*BINARY]), *block.choices.shuffled([a, constant]))
    if kind == 6:
        if block.choices.one_in(2):
            return arith(block, pick([*SHIFTS]), a, arith(block, "remui", like(block, a), bits))
        return arith(block, pick([*SHIFTS]), a, block.choices.below(bits))
    if kind == 7:
        # Neither 0 nor -1 may divide.
        shifted = arith(block, "maxui", arith(block, "addi", like(block, a), 1), 2)
        return arith(block, pick([*DIVISIONS]), a, arith(block, "subi", shifted, 1))
    if kind == 8:
        return arith(block, pick([*DIVISIONS]), a, positive_constant(block, a.element))
    if a.element == "index":
        return affine_apply(block, a) if kind == 9 and a.shape is None else rescale(block, a)
    if kind == 9:
        return rescale(block, a)
    if kind == 10:
        name = pick([*UNARY])
        return block.apply(f"math.{name}", lambda x: UNARY[name](x, a.element), a)
    return high_product(block, a)


def float_operand(block, a):
    """A second operand. Constants and `a` itself invite identities that fail for NaN or -0."""
    kind = block.choices.below(4)
    if kind < 2:
        return like(block, a)
    reals = [*special_floats(a.element), 0.0, 0.1, 3.0] * block.context.has_reals
    return a if kind == 2 else block.choices.pick([0.0, -0.0, 1.0, -1.0, 2.0, *reals])


def whole_float_op(block, a):
    """An op that makes whole numbers of whole numbers."""
    pick, kind = block.choices.pick, block.choices.below(10)
    if kind < 6:
        name = pick([*EXACT] if kind < 5 else EXTREMA)
        return arith(block, name, *block.choices.shuffled([a, float_operand(block, a)]))
    if kind == 6:
        compute = functools.partial(rounding.multiply_add, element=a.element)
        return block.apply("math.fma", compute, a, *(float_operand(block, a) for _ in range(2)))
    if kind == 7:
        return block.apply(*pick([("arith.negf", np.negative), ("math.absf", np.abs)]), a)
    if kind == 8:

        def copy_sign(x, y):
            return np.copysign(x, y), np.where(np.isnan(y), np.inf, 0)

        return block.apply("math.copysign", copy_sign, float_operand(block, a), a)
    name = pick([*ROUNDINGS])
    return block.apply(f"math.{name}", ROUNDINGS[name], arith(block, "mulf", a, 0.25))


def real_float_op(block, a):
    kind = block.choices.below(8)
    if kind < 2:
        compute = functools.partial(rounding.quotient, element=a.element)
        return block.apply("arith.divf", compute, a, float_operand(block, a))
    if kind == 2:
        return block.apply("arith.remf", np.fmod, a, float_operand(block, a))
    name = block.choices.pick(["exp", "sqrt", "rsqrt", "log"] * 2 + [*rounding.FUNCTIONS])
    others = [float_operand(block, a)] if name in ("powf", "atan2") else []
    compute = functools.partial(rounding.function, name, a.element)
    return block.apply(f"math.{name}", compute, a, *others)


def operate_on(block, a):
    """Returns a value of the same shape that depends on `a`."""
    choices, has_reals = block.choices, block.context.has_reals
    kind = choices.below(14)
    if a.element == "index" and choices.one_in(5):
        return round_trip(block, a)
    if kind < 8:
        if a.element not in FLOATS:
            return integer_op(block, a)
        # On a vector, a function's long formula would be repeated for each element.
        may_be_long = has_reals and not (type(a.shape) is tuple and a.element == "f64")
        return (real_float_op if may_be_long and kind >= 6 else whole_float_op)(block, a)
    if kind < 10:
        return convert(block, a, choices.pick(block.elements))
    if kind < 12:
        real = f"f{width(a.element)}"
        has_twin = a.element in STORED and a.element != "index" and real in block.elements
        is_bitcast = has_reals and has_twin and choices.one_in(5)
        return reinterpret(block, a) if is_bitcast else round_trip(block, a)
    other = float_operand(block, a) if a.element in FLOATS else like(block, a)
    condition = compare(block, random_predicate(choices, a.element), a, other)
    b = get(block, choices.pick(block.elements), a.shape)
    return block.select(condition, b, like(block, b))


def elementwise_op(block):
    return operate_on(block, block.any())
