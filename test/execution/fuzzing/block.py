"""A block of MLIR that is being generated, together with what it computes.

The reference runs a block for all invocations or iterations at once. Those are its lanes, and the
first axis of every array. It runs both sides of a branch in all lanes, and then chooses.
"""

import contextlib
import copy
import dataclasses
import functools

import numpy as np

from cells import forget, is_inexact, make_cells
from context import Trait
from elements import FLOATS, is_special, is_wide, literal, wrap


class TensorShape(tuple):
    """The shape of a tensor. A plain tuple is that of a vector, and None that of a scalar."""


def type_name(element, shape):
    if shape is None:
        return element
    container = "tensor" if isinstance(shape, TensorShape) else "vector"
    return f"{container}<{''.join(f'{size}x' for size in shape)}{element}>"


def listed(values):
    return ", ".join(map(str, values))


def types(values):
    return listed(value.type for value in values)


def indent(lines):
    return [f"  {line}" for line in lines]


@dataclasses.dataclass(frozen=True)
class Value:
    name: str
    element: str
    shape: tuple | None = None

    def __str__(self):
        return self.name

    @property
    def type(self):
        return type_name(self.element, self.shape)


class Lanes(dict):
    """The cells of each value. `active` marks the lanes that the program really runs here."""

    def __init__(self, count):
        self.count, self.active = count, np.ones(count, bool)

    @contextlib.contextmanager
    def only(self, mask):
        outer, self.active = self.active, self.active & mask
        yield
        self.active = outer


class Block:
    """Lines of MLIR, steps that do the same to `Lanes`, and a pool of values to compute with.

    A subclass says which ops it takes in `random_op`, and how to change a shape in `reshape`.
    """

    def __init__(self, context):
        self.context, self.choices, self.elements = context, context.choices, context.elements
        self.pool, self.lines, self.steps = [], [], []
        self.tables = []  # Arrays that it may read at any position.
        self.depth = 0

    def nested(self, *arguments):
        block = copy.copy(self)
        block.pool, block.lines, block.steps = [*self.pool, *arguments], [], []
        block.depth += 1
        return block

    def run(self, lanes):
        for step in self.steps:
            step(lanes)

    def fresh(self, element, shape=None):
        return Value(self.context.name(), element, shape)

    def move(self, text, element, shape, compute, *operands):
        """Adds an op. `compute` makes its cells from those of `operands`."""
        result = self.fresh(element, shape)
        self.lines.append(f"{result} = {text}")

        def step(lanes):
            cells = compute(*(lanes[operand] for operand in operands))
            lanes[result] = cells = np.broadcast_to(cells, (lanes.count, *(shape or ())))
            if element == "index":
                self.context.note(Trait.WIDE_INDEX, is_wide(cells["value"][lanes.active]))

        self.steps.append(step)
        return result

    def emit(self, text, element, shape, compute, *operands):
        """Adds an elementwise op. `compute` takes values, and gives values or also their slack."""

        def compute_cells(*cells):
            result = compute(*(each["value"] for each in cells))
            result = make_cells(element, *(result if isinstance(result, tuple) else [result]))
            if element in FLOATS and cells:
                for each in (result, cells[0], cells[-1]):
                    self.context.note(Trait.SPECIAL_FLOAT, is_special(each["value"]))
            return forget(result, functools.reduce(np.logical_or, map(is_inexact, cells), False))

        return self.move(text, element, shape, compute_cells, *operands)

    def constant(self, number, element, shape=None):
        number = wrap(float(number) if element in FLOATS else np.uint64(number % 2**64), element)
        text = literal(number[()], element)
        text = text if shape is None else f"dense<{text}>"
        text = f"arith.constant {text} : {type_name(element, shape)}"
        return self.emit(text, element, shape, lambda: number)

    def as_values(self, operands):
        """Makes a constant of each plain number, with the type of the other operands."""
        model = next(each for each in operands if isinstance(each, Value))
        return [
            each if isinstance(each, Value) else self.constant(each, model.element, model.shape)
            for each in operands
        ]

    def apply(self, name, compute, *operands):
        """Adds an op whose operands and result have one type."""
        operands = self.as_values(operands)
        text = f"{name} {listed(operands)} : {operands[0].type}"
        return self.emit(text, operands[0].element, operands[0].shape, compute, *operands)

    def select(self, condition, a, b):
        def compute(test, x, y):
            return forget(np.where(test["value"] != 0, x, y), is_inexact(test))

        a, b = self.as_values([a, b])
        text = f"arith.select {condition}, {a}, {b} : {condition.type}, {a.type}"
        return self.move(text, a.element, a.shape, compute, condition, a, b)

    def any(self):
        """Recent values are likelier, so that results depend on long chains."""
        recent = self.pool if self.choices.one_in(3) else self.pool[-3:]
        return self.choices.pick(recent[::-1])

    def reshape(self, value, shape):
        assert value.shape == shape
        return value

    def random_op(self):
        raise NotImplementedError

    def grow(self, typical):
        for _ in self.choices.repeat(typical, 2 * typical):
            self.pool.append(self.random_op())
        return self
