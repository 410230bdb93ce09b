"""A function on tensors that is being generated: its arguments, lines, sizes and indices."""

import dataclasses
import math

import numpy as np

from block import listed, types
from cells import make_cells
from elements import FLOATS
from hazards import Table

SIZES = [2, 3, 1, 4, 5, 7, 8, 9, 13, 15, 16, 17, 31, 32, 33, 36, 63, 64, 65, 67, 127, 130, 0]
# Around where reductions are split, and where a driver cuts loops short.
LONG_SIZES = [1021, 8192, 8209, 33001, 70001]
MAX_ELEMENTS, MAX_ITERATIONS = 6000, 150_000


def shaped(shape, dynamic, element):
    return "".join("?x" if hidden else f"{size}x" for size, hidden in zip(shape, dynamic)) + element


@dataclasses.dataclass
class Tensor:
    name: str
    element: str
    array: np.ndarray
    dynamic: list
    is_writable: bool = False  # Of an argument: the function may overwrite it.

    def __str__(self):
        return self.name

    @property
    def shape(self):
        return self.array.shape

    @property
    def type(self):
        return f"tensor<{shaped(self.shape, self.dynamic, self.element)}>"


def operands(tensors):
    return f"{listed(tensors)} : {types(tensors)}"


def is_value(operand):
    """Whether an offset, size or stride is an SSA value, as opposed to a literal."""
    return operand.startswith("%")


class Graph:
    def __init__(self, context):
        self.context, self.choices = context, context.choices
        self.lines, self.arguments, self.pool = [], [], []
        self.returned = []  # Tensors that are results whatever follows.
        # The definition of each global, and the cells of those that have been stored.
        self.globals, self.contents = {}, dict(context.contents)
        self.has_dynamic_sizes = self.choices.one_in(2)
        self.has_constant_operands = self.choices.one_in(2)

    def checkpoint(self):
        """Returns a function after which the same calls add the same ops and arguments again."""
        rewind_context, count = self.context.checkpoint(), len(self.arguments)

        def rewind():
            rewind_context()
            del self.arguments[count:]

        return rewind

    def define(self, text):
        self.lines.append(f"{(name := self.context.name())} = {text}")
        return name

    def derive(self, source, array, dynamic, text):
        """Adds an op whose `text` lacks only the type of its result."""
        result = Tensor(self.context.name(), source.element, np.asarray(array), list(dynamic))
        self.lines.append(f"{result} = {text}{result.type}")
        return result

    def hide(self):
        return self.has_dynamic_sizes and self.choices.one_in(2)

    def size(self, room):
        if self.context.has_unit_sizes and self.choices.one_in(2):
            return 1
        return self.choices.pick([size for size in SIZES if size <= max(room, 1)])

    def new_shape(self, rarity_of_long=16):
        if self.choices.one_in(rarity_of_long):
            return self.choices.shuffled([self.choices.pick(LONG_SIZES), self.size(2)])
        shape = []
        rank = self.choices.pick([1, 2, 2, 2, 3, 3, 4, 0])
        for _ in range(min(rank + self.context.has_unit_sizes, 4)):
            shape.append(self.size(MAX_ELEMENTS // max(math.prod(shape), 1)))
        return self.choices.shuffled(shape)

    def argument(self, shape, element=None):
        element = element or self.choices.pick(self.context.stored)
        cells = self.context.random_cells(tuple(shape), element)
        dynamic = [self.hide() for _ in shape]
        self.arguments.append(Tensor(self.context.name(), element, cells, dynamic))
        return self.arguments[-1]

    def tables(self):
        filled = (each for each in self.pool if each.array.size)
        return [Table(each.name, each.type, each.element, each.array) for each in filled]

    def scalar(self, number, element):
        return self.define(f"arith.constant {number}{'.0' * (element in FLOATS)} : {element}")

    def hidden_index(self, number):
        """Returns an index that the compiler cannot see."""
        self.arguments.append(Tensor(self.context.name(), "i32", make_cells("i32", number), []))
        scalar = self.define(f"tensor.extract {self.arguments[-1]}[] : tensor<i32>")
        return self.define(f"arith.index_cast {scalar} : i32 to index")

    def index(self, number):
        """Returns a literal, a constant that folding can make a literal, or a hidden index."""
        if self.has_constant_operands and self.choices.one_in(3):
            return self.scalar(number, "index")
        return self.hidden_index(number) if self.hide() else str(number)

    def dim(self, tensor, dim):
        if not tensor.dynamic[dim]:
            return str(tensor.shape[dim])
        return self.define(f"tensor.dim {tensor}, {self.scalar(dim, 'index')} : {tensor.type}")

    def to_memref(self, a):
        """Returns a writable copy, and its type."""
        memref = a.type.replace("tensor", "memref")
        buffer = self.define(f"bufferization.to_buffer {a} : {a.type} to {memref}")
        return self.define(f"bufferization.clone {buffer} : {memref} to {memref}"), memref
