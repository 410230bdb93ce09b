"""Random elementwise code, together with what it computes.

No input makes it undefined or inexact, so results must be equal in every bit but a zero's sign.
Divisors and shifts are made safe, and a float is a whole number within a known bound.

In numpy an integer is a uint64 with zeros above its width, and a float is a float64. The first
axis is the invocation, or the iteration.
"""

import dataclasses
import itertools
import operator

import numpy as np

INTEGERS = ["i32", "i8", "i64", "i16", "i1", "i4", "i13", "i24", "i48"]
# The whole numbers up to which each type has no gaps.
FLOATS = {"f32": 2**24, "f16": 2048, "bf16": 256, "f8E4M3FN": 16, "f64": 2**40}
FLOAT_WIDTHS = {"f32": 32, "f16": 16, "bf16": 16, "f8E4M3FN": 8, "f64": 64}
STORED = {"i32": "i4", "f32": "f4", "i8": "i1", "i64": "i8", "i16": "i2", "f16": "f2", "i1": "?"}
STORED["f64"] = "f8"


def width(element):
    return FLOAT_WIDTHS.get(element) or (32 if element == "index" else int(element[1:]))


def wrap(array, element):
    if element in FLOATS:
        return np.asarray(array, np.float64)
    return np.asarray(array).astype(np.uint64) & np.uint64(2 ** width(element) - 1)


def signed(array, element):
    unused = 64 - width(element)
    return (array << np.uint64(unused)).astype(np.int64) >> unused


def random_array(choices, shape, element, bound):
    """Integers are often small or at the ends of their range, where faults are."""
    data = choices.data
    if element in FLOATS:
        return wrap(data.integers(-bound, bound, shape, endpoint=True), element)
    bits = data.integers(0, 2**64, shape, np.uint64)
    small = data.integers(-3, 4, shape).astype(np.uint64)
    extreme = small + np.uint64(2 ** (width(element) - 1))
    return wrap(np.choose(data.integers(0, 4, shape), [bits, bits, small, extreme]), element)


def truncated_quotient(a, b):
    return a // b + ((a % b != 0) & ((a < 0) != (b < 0)))


def count_bits(array):
    return sum((array >> np.uint64(bit)) & np.uint64(1) for bit in range(64))


def smear_down(array):
    for shift in (1, 2, 4, 8, 16, 32):
        array = array | array >> np.uint64(shift)
    return array


# An op whose name has "si" gets signed operands.
BINARY = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "andi": np.bitwise_and}
BINARY |= {"ori": np.bitwise_or, "xori": np.bitwise_xor}
BINARY |= {"maxsi": np.maximum, "minsi": np.minimum, "maxui": np.maximum, "minui": np.minimum}
SHIFTS = {"shli": np.left_shift, "shrui": np.right_shift, "shrsi": np.right_shift}
DIVISIONS = {"divui": np.floor_divide, "remui": np.remainder, "floordivsi": np.floor_divide}
DIVISIONS |= {"divsi": truncated_quotient, "remsi": np.fmod}
DIVISIONS |= dict.fromkeys(["ceildivsi", "ceildivui"], lambda a, b: a // b + (a % b != 0))
UNARY = {
    "ctpop": lambda x, element: count_bits(x),
    "ctlz": lambda x, element: np.uint64(width(element)) - count_bits(smear_down(x)),
    "cttz": lambda x, element: count_bits(wrap(~x & (x - np.uint64(1)), element)),
    "absi": lambda x, element: np.abs(signed(x, element)),
}
EXTREMA = {"maximumf": np.maximum, "minimumf": np.minimum}
EXTREMA |= {"maxnumf": np.maximum, "minnumf": np.minimum}
ROUNDINGS = {"floor": np.floor, "ceil": np.ceil, "trunc": np.trunc, "roundeven": np.rint}
ROUNDINGS["round"] = lambda x: np.trunc(x + np.copysign(0.5, x))
RELATIONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def type_name(element, shape):
    return element if shape is None else f"vector<{''.join(f'{n}x' for n in shape)}{element}>"


@dataclasses.dataclass(frozen=True)
class Value:
    name: str
    element: str
    shape: tuple | None = None  # None for a scalar.
    bound: int = 0

    def __str__(self):
        return self.name

    @property
    def type(self):
        return type_name(self.element, self.shape)


class Block:
    """Lines of MLIR, and steps that do the same to a dict from values to arrays."""

    def __init__(self, choices, elements, numbers=None, pool=()):
        self.choices, self.elements = choices, elements
        self.numbers = numbers or itertools.count()
        self.pool, self.lines, self.steps = list(pool), [], []

    def fresh(self, element, shape=None, bound=0):
        return Value(f"%v{next(self.numbers)}", element, shape, bound)

    def emit(self, text, element, shape, compute, *operands, bound=0):
        result = self.fresh(element, shape, bound)
        self.lines.append(f"{result} = {text}")

        def step(env):
            array = wrap(compute(*(env[operand] for operand in operands)), element)
            env[result] = np.broadcast_to(array, (env["count"], *(shape or ())))

        self.steps.append(step)
        return result

    def run(self, env):
        for step in self.steps:
            step(env)

    def constant(self, number, element, shape=None):
        if element in FLOATS:
            text, array = f"{number:.2f}", np.float64(number)
        else:
            array = np.uint64(number % 2 ** width(element))
            text = str(array)
        text = text if shape is None else f"dense<{text}>"
        text = f"arith.constant {text} : {type_name(element, shape)}"
        return self.emit(text, element, shape, lambda: array, bound=abs(number))

    def apply(self, name, compute, *operands, bound=0):
        """Emits an op whose operands and result have one type. A number is a constant."""
        element, shape = operands[0].element, operands[0].shape
        operands = [
            each if isinstance(each, Value) else self.constant(each, element, shape)
            for each in operands
        ]

        def evaluate(*arrays):
            is_signed = name.endswith("si")
            return compute(*(signed(array, element) if is_signed else array for array in arrays))

        text = f"{name} {', '.join(map(str, operands))} : {operands[0].type}"
        return self.emit(text, element, shape, evaluate, *operands, bound=bound)

    def arith(self, name, a, b):
        return self.apply(f"arith.{name}", (BINARY | SHIFTS | DIVISIONS)[name], a, b)

    def cast(self, name, value, element, compute=lambda x: x, bound=0):
        text = f"arith.{name} {value} : {value.type} to {type_name(element, value.shape)}"
        return self.emit(text, element, value.shape, compute, value, bound=bound)

    def clamp(self, value, bound):
        if value.element not in FLOATS or value.bound <= bound:
            return value
        value = self.apply("arith.maximumf", np.maximum, value, -bound)
        return self.apply("arith.minimumf", np.minimum, value, bound, bound=bound)

    def convert(self, value, element, bound=2**40):
        """Returns `value` or something derived from it, of `element` and within `bound`."""
        source, bound = value.element, min(bound, FLOATS.get(element, bound))
        if source in FLOATS and element in FLOATS:
            value = self.clamp(value, bound)
            if source == element:
                return value
            if width(source) == width(element):
                value = self.cast("extf", value, "f32", bound=value.bound)
            name = "extf" if width(value.element) < width(element) else "truncf"
            return self.cast(name, value, element, bound=value.bound)
        if source in FLOATS:
            whole = element if value.bound < 2 ** (width(element) - 1) else "i64"
            value = self.cast("fptosi", value, whole, lambda x: x.astype(np.int64))
            return self.convert(value, element)
        if source == element:
            return value
        is_signed = self.choices.one_in(2)
        read = (lambda x: signed(x, source)) if is_signed else (lambda x: x)
        sign = "si" if is_signed else "ui"
        if element in FLOATS:
            bits = min(width(source), max(bound.bit_length() - 1, 1), 2 + self.choices.below(9))
            if bits < width(source):
                value = self.arith(f"shr{sign}", value, width(source) - bits)
            return self.cast(f"{sign}tofp", value, element, read, 2**bits - 1 or 1)
        if width(element) < width(source):
            return self.cast("trunci", value, element)
        return self.cast(f"ext{sign}", value, element, read)

    def reshape(self, value, shape):
        assert value.shape == shape
        return value

    def any(self):
        """Recent values are likelier, so that results depend on long chains."""
        recent = self.pool if self.choices.one_in(3) else self.pool[-3:]
        return self.choices.pick(recent[::-1])

    def get(self, element, shape=None, bound=2**40):
        return self.convert(self.reshape(self.any(), shape), element, bound)

    def like(self, value, bound=2**40):
        return self.get(value.element, value.shape, bound)

    def index_below(self, limit):
        return self.cast("index_castui", self.arith("remui", self.get("i32"), limit), "index")

    def compare(self, a, b):
        relation = self.choices.pick(RELATIONS)
        if a.element in FLOATS:
            text = f"arith.cmpf {self.choices.pick('ou')}{relation}"
        else:
            sign = "" if relation in ("eq", "ne") else self.choices.pick("us")
            text = f"arith.cmpi {sign}{relation}"

        def compute(*arrays):
            if text.startswith("arith.cmpi s"):
                arrays = [signed(array, a.element) for array in arrays]
            return getattr(operator, relation)(*arrays)

        return self.emit(f"{text}, {a}, {b} : {a.type}", "i1", a.shape, compute, a, b)

    def select(self, condition, a, b):
        text = f"arith.select {condition}, {a}, {b} : {condition.type}, {a.type}"
        bound = max(a.bound, b.bound)
        return self.emit(text, a.element, a.shape, np.where, condition, a, b, bound=bound)

    def high_product(self, a):
        b, sign, low = self.like(a), self.choices.pick(["ui", "si"]), self.fresh(a.element)

        def compute(*arrays):
            x, y = (
                (signed(each, a.element) if sign == "si" else each).astype(object)
                for each in arrays
            )
            return (x * y >> width(a.element)) % 2**64

        text = f"arith.mul{sign}_extended {a}, {b} : {a.type}"
        high = self.emit(text, a.element, a.shape, compute, a, b)
        self.lines[-1] = f"{low}, {self.lines[-1]}"
        return high

    def integer_op(self, a):
        pick, kind = self.choices.pick, self.choices.below(8)
        if kind < 3 or a.element == "i1":
            return self.arith(pick([*BINARY]), a, self.like(a))
        if kind == 3:
            return self.arith(pick([*BINARY]), a, pick([1, -1, 7, 2 ** (width(a.element) - 1)]))
        if kind == 4:
            amount = self.arith("remui", self.like(a), width(a.element))
            return self.arith(pick([*SHIFTS]), a, amount)
        if kind == 5:
            # Neither 0 nor -1 may divide.
            b = self.like(a)
            divisor = self.arith("subi", self.arith("maxui", self.arith("addi", b, 1), 2), 1)
            return self.arith(pick([*DIVISIONS]), a, divisor)
        if kind == 6:
            name = pick([*UNARY])
            return self.apply(f"math.{name}", lambda x: UNARY[name](x, a.element), a)
        return self.high_product(a)

    def float_op(self, a):
        pick, kind, limit = self.choices.pick, self.choices.below(6), FLOATS[a.element]
        if kind == 0:
            a, b = self.clamp(a, limit // 2), self.like(a, limit // 2)
            name, compute = pick([("arith.addf", np.add), ("arith.subf", np.subtract)])
            return self.apply(name, compute, a, b, bound=a.bound + b.bound)
        if kind in (1, 2):
            a = self.clamp(a, limit // 4)
            b = self.like(a, limit // 2 // max(a.bound, 1))
            if kind == 1:
                return self.apply("arith.mulf", np.multiply, a, b, bound=a.bound * b.bound)
            c = self.like(a, limit // 2)
            bound = a.bound * b.bound + c.bound
            return self.apply("math.fma", lambda x, y, z: x * y + z, a, b, c, bound=bound)
        if kind == 3:
            name, b = pick([*EXTREMA]), self.like(a)
            return self.apply(f"arith.{name}", EXTREMA[name], a, b, bound=max(a.bound, b.bound))
        if kind == 4:
            name, compute = pick([("arith.negf", np.negative), ("math.absf", np.abs)])
            return self.apply(name, compute, a, bound=a.bound)
        name, part = pick([*ROUNDINGS]), self.apply("arith.mulf", np.multiply, a, 0.25)
        return self.apply(f"math.{name}", ROUNDINGS[name], part, bound=a.bound)

    def elementwise_op(self):
        a, kind = self.any(), self.choices.below(6)
        if kind < 4:
            return self.float_op(a) if a.element in FLOATS else self.integer_op(a)
        if kind == 4:
            return self.convert(a, self.choices.pick(self.elements))
        condition = self.compare(a, self.like(a))
        b = self.get(self.choices.pick(self.elements), a.shape)
        return self.select(condition, b, self.like(b))

    def random_op(self):
        return self.elementwise_op()

    def grow(self, typical):
        for _ in self.choices.repeat(typical, 2 * typical):
            self.pool.append(self.random_op())
