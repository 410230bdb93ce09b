"""What all parts of one program share while it is generated."""

import enum

import numpy as np

from cells import choose, make_cells
from elements import FLOATS, INTEGERS, STORED, signed, width, wrap


class Trait(enum.Enum):
    """Something delicate that a program does on its inputs. A failure is reported with these."""

    DROPPED_DIMENSION = "rank-reducing slice"
    FORWARDED_TWICE = "value forwarded twice"
    NARROWED_INDEX = "narrowed index"
    WIDE_INDEX = "wide index"
    ROUNDING = "rounding cast"
    SPECIAL_FLOAT = "NaN, infinity or -0"
    OUT_OF_BOUNDS = "out of bounds"
    DIVISION_BY_ZERO = "division by zero"
    INDEX_DOES_NOT_FIT = "stored index does not fit"
    UNKNOWN_PATH = "unknown path"


# With one of these the call may end with an error. `Program` says when it must.
FAULTS = {Trait.OUT_OF_BOUNDS, Trait.DIVISION_BY_ZERO, Trait.INDEX_DOES_NOT_FIT, Trait.UNKNOWN_PATH}


def special_floats(element):
    form = FLOATS[element]
    specials = [0.0, np.nan, np.inf, -0.0, -np.inf, 1.0, -1.0, 0.5, -2.5]
    return specials + [form.largest, -form.largest, form.smallest, form.smallest / 4]


class Context:
    """Each program takes only some subjects, so that it is small and yet dense in those."""

    def __init__(self, choices, has_garbage, contents=()):
        self.choices, self.has_garbage = choices, has_garbage
        self.contents = contents  # What an earlier call has left in globals.
        self.garbage = np.random.default_rng(0)
        self.names, self.traits = 0, set()
        # Otherwise every float is a whole number, so that long sums are exact in any order.
        self.has_reals = choices.one_in(2)
        # Otherwise a guard protects each access and division that could fault.
        self.is_careless = choices.one_in(5)
        self.has_unit_sizes = choices.one_in(4)
        absent = {"f64"} if not choices.one_in(3) else set()
        if not choices.one_in(2):
            absent.add("index")
        self.elements = [each for each in [*INTEGERS, *FLOATS] if each not in absent]
        self.elements += ["index"] * 3 * ("index" not in absent)
        self.elements += ["f32", "f32", "f16"] * 2 * self.has_reals
        self.stored = [each for each in self.elements if each in STORED]

    def name(self):
        self.names += 1
        return f"%v{self.names - 1}"

    def checkpoint(self):
        rewind_choices, names = self.choices.checkpoint(), self.names

        def rewind():
            rewind_choices()
            self.names = names

        return rewind

    def note(self, trait, mask=True):
        if np.any(mask):
            self.traits.add(trait)

    def spoil(self, cells, element, mask):
        """Fills in what a faulting op gives where `mask` is set: zeros, or else garbage."""
        if not np.any(mask):
            return cells
        filler = self.garbage.integers(-120, 120, cells.shape) * self.has_garbage
        return choose(mask, make_cells(element, filler), cells)

    def random_cells(self, shape, element):
        if element in FLOATS:
            return make_cells(element, self.random_floats(shape, element))
        if element == "index":
            return make_cells(element, signed(self.random_integers(shape, "i32"), "i32"))
        return make_cells(element, self.random_integers(shape, element))

    def random_integers(self, shape, element):
        """They are often small or at the ends of their range, where faults are."""
        data = self.choices.data
        bits = data.integers(0, 2**64, shape, np.uint64)
        small = data.integers(-3, 4, shape).astype(np.uint64)
        extreme = small + np.uint64(2 ** (width(element) - 1))
        return wrap(np.choose(data.integers(0, 4, shape), [bits, bits, small, extreme]), element)

    def random_floats(self, shape, element):
        data, pick = self.choices.data, self.choices.pick
        if not self.has_reals:
            return data.integers(-9, 10, shape).astype(np.float64)
        spread = pick([0, 4, 20, np.log2(FLOATS[element].largest)])
        array = np.asarray(data.normal(0, 2, shape) * np.exp2(data.uniform(-spread, spread, shape)))
        # With few digits, a narrowing often meets a tie.
        fraction, exponent = np.frexp(array)
        digits = data.choice([4, 5, 9, 12, 25, 53, 53, 53], shape)
        array = np.ldexp(np.rint(np.ldexp(fraction, digits)), exponent - digits)
        share = pick([0, 0.3, 0.3, 2 / max(array.size, 1)])
        specials = data.choice(special_floats(element), shape)
        return wrap(np.where(data.random(shape) < share, specials, array), element)
