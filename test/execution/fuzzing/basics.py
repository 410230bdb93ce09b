"""Adds a given arithmetic op or comparison to a block. The modules that choose ops use these."""

import operator

import numpy as np

import rounding
from context import Trait
from elements import FLOATS, signed


def truncated_quotient(a, b):
    return a // b + ((a % b != 0) & ((a < 0) != (b < 0)))


# An op whose name ends in "si" gets signed operands.
BINARY = {"addi": np.add, "subi": np.subtract, "muli": np.multiply, "andi": np.bitwise_and}
BINARY |= {"ori": np.bitwise_or, "xori": np.bitwise_xor}
BINARY |= {"maxsi": np.maximum, "minsi": np.minimum, "maxui": np.maximum, "minui": np.minimum}
SHIFTS = {"shli": np.left_shift, "shrui": np.right_shift, "shrsi": np.right_shift}
DIVISIONS = {"divui": np.floor_divide, "remui": np.remainder, "floordivsi": np.floor_divide}
DIVISIONS |= {"divsi": truncated_quotient, "remsi": np.fmod}
DIVISIONS |= dict.fromkeys(["ceildivsi", "ceildivui"], lambda a, b: a // b + (a % b != 0))
# In f64 these are either exact, or so precise that a second rounding changes nothing.
EXACT = {"addf": np.add, "subf": np.subtract, "mulf": np.multiply}
EXTREMA = ["maximumf", "minimumf", "maxnumf", "minnumf"]
RELATIONS = ["eq", "ne", "lt", "le", "gt", "ge"]


def arith(block, name, a, b):
    a, b = block.as_values([a, b])

    def compute(x, y):
        if name in EXTREMA:
            return rounding.extremum(name, np.stack([x, y]), 0)
        if a.element == "index" and name in ("divui", "remui", "ceildivui", "shrui"):
            block.context.note(Trait.WIDE_INDEX, (x | y) >= 2**31)
        if a.element == "index" and name in SHIFTS:
            block.context.note(Trait.WIDE_INDEX, y >= 32)
        if name.endswith("si"):
            x, y = signed(x, a.element), signed(y, a.element)
        return (BINARY | SHIFTS | DIVISIONS | EXACT)[name](x, y)

    if (
        a.element == "index"
        and a.shape is None
        and name != "floordivsi"
        and block.choices.one_in(4)
    ):
        # The same op of the index dialect, which has no "i" at the end of its name.
        return block.emit(f"index.{name[:-1]} {a}, {b}", "index", None, compute, a, b)
    return block.apply(f"arith.{name}", compute, a, b)


def compare(block, predicate, a, b):
    a, b = block.as_values([a, b])

    def compare_floats(x, y):
        is_unordered = np.isnan(x) | np.isnan(y)
        if predicate in ("ord", "uno"):
            return is_unordered == (predicate == "uno")
        return np.where(is_unordered, predicate[0] == "u", getattr(operator, predicate[1:])(x, y))

    def compare_integers(x, y):
        if predicate[0] == "s":
            x, y = signed(x, a.element), signed(y, a.element)
        return getattr(operator, predicate[-2:])(x, y)

    name, compute = ("cmpf", compare_floats) if a.element in FLOATS else ("cmpi", compare_integers)
    text = f"arith.{name} {predicate}, {a}, {b} : {a.type}"
    return block.emit(text, "i1", a.shape, compute, a, b)


def random_predicate(choices, element):
    if element in FLOATS:
        return choices.pick([kind + each for kind in "ou" for each in RELATIONS] + ["ord", "uno"])
    return choices.pick(
        RELATIONS[:2] * 2 + [kind + each for kind in "us" for each in RELATIONS[2:]]
    )
