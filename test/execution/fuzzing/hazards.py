"""Adds ops that can fault: reads at any position, and divisions by any integer.

Most are guarded, by a branch around them or by a `select` that discards their result, and must
then never fail. Only a careless program has some without a guard.
"""

import dataclasses
import functools

import numpy as np

from basics import DIVISIONS, arith, compare
from block import listed
from casts import convert, get, index_below, like, resize_integer
from cells import forget, is_inexact, over_leading_axes
from context import Trait
from control import add_branches
from elements import FLOATS, is_wide
from elementwise import operate_on


@dataclasses.dataclass
class Table:
    """A tensor or a memref that does not change."""

    name: str
    type: str
    element: str
    array: np.ndarray


def watch(block, trait, is_faulty, *operands):
    """Notes `trait` if the program reaches this point with operands that fault, or that might."""

    def step(lanes):
        cells = [lanes[operand] for operand in operands]
        mask = functools.reduce(np.logical_or, map(is_inexact, cells), is_faulty(*cells))
        block.context.note(trait, mask & over_leading_axes(lanes.active, mask))

    block.steps.append(step)


def is_unguarded(block):
    return block.context.is_careless and not block.choices.one_in(3)


def guard(block, is_safe, add_risky_op):
    """Returns what `add_risky_op` makes in the block that it is given, or else another value."""
    inner = block.nested()
    value = add_risky_op(inner)
    for _ in block.choices.repeat(1, 2):
        value = operate_on(inner, value)
    other = like(block, value)
    if is_safe.shape is None and block.choices.one_in(3):
        return add_branches(block, "if", is_safe, [(inner, [value]), (block.nested(), [other])])[0]
    block.lines += inner.lines
    block.steps += inner.steps
    if block.choices.one_in(3):
        return block.select(arith(block, "xori", is_safe, 1), other, value)
    return block.select(is_safe, value, other)


def wild_index(block, size):
    """Returns an index that is in range for some data, or for all without ranges proving it."""
    kind = block.choices.below(4)
    if kind == 0:
        return index_below(block, size + 1)
    if kind == 1:
        return get(block, "index")
    index = index_below(block, size)
    # Cut to 32 bits, the last two would be in range again.
    stray = arith(block, "addi", index, block.choices.pick([size, -size, 10**6, 2**32, -(2**32)]))
    if kind == 2:
        return block.select(get(block, "i1"), stray, index)
    rare = compare(block, "eq", get(block, "i32"), block.choices.pick([-3, 12345]))
    return block.select(rare, stray, index)


def in_range(block, indices, shape):
    tests = []
    for index, size in zip(indices, shape):
        if block.choices.one_in(2):
            tests += [compare(block, "sge", index, 0), compare(block, "slt", index, size)]
        else:
            tests.append(compare(block, "ult", index, size))
    return functools.reduce(functools.partial(arith, block, "andi"), tests)


def is_outside(shape, *indices):
    tests = (index["value"] >= size for index, size in zip(indices, shape))
    return functools.reduce(np.logical_or, tests, False)


def clipped(index, size):
    return np.minimum(index["value"], size - 1).astype(int)


def read(block, table, indices):
    shape = table.array.shape

    def compute(*at):
        cells = table.array[tuple(map(clipped, at, shape))]
        cells = block.context.spoil(cells, table.element, is_outside(shape, *at))
        return forget(cells, functools.reduce(np.logical_or, map(is_inexact, at), False))

    name = "tensor.extract" if table.type.startswith("tensor") else "memref.load"
    text = f"{name} {table.name}[{listed(indices)}] : {table.type}"
    return block.move(text, table.element, None, compute, *indices)


def gather(block):
    table = block.choices.pick(block.tables[::-1])
    shape = table.array.shape
    if not shape or not block.choices.one_in(2) and not block.context.is_careless:
        return read(block, table, [index_below(block, size) for size in shape])
    wild = block.choices.below(len(shape))
    indices = [
        (wild_index if dim == wild else index_below)(block, n) for dim, n in enumerate(shape)
    ]
    if is_unguarded(block):
        watch(block, Trait.OUT_OF_BOUNDS, functools.partial(is_outside, shape), *indices)
        return read(block, table, indices)
    is_safe = in_range(block, indices[wild:], shape[wild : wild + 1 + block.choices.below(2)])
    return guard(block, is_safe, lambda inner: read(inner, table, indices))


def divide(block):
    a, name = block.any(), block.choices.pick([*DIVISIONS])
    a = convert(block, a, "i32") if a.element in FLOATS or a.element == "i1" else a
    b = like(block, a)
    if name.endswith("si") or block.choices.one_in(2):
        # Dividing the least integer by -1 is undefined, so the divisor is kept even or small.
        b = arith(block, "andi", b, block.choices.pick([3, -2]))

    def add_quotient(inner):
        quotient = arith(inner, name, a, b)

        def step(lanes):
            is_zero = lanes[b]["value"] == 0
            lanes[quotient] = block.context.spoil(lanes[quotient], a.element, is_zero)

        inner.steps.append(step)
        return quotient

    if is_unguarded(block):
        watch(block, Trait.DIVISION_BY_ZERO, lambda cells: cells["value"] == 0, b)
        return add_quotient(block)
    return guard(block, compare(block, block.choices.pick(["ne", "ugt"]), b, 0), add_quotient)


def storable(block, value):
    """An `index` is stored in 32 bits, and one that does not fit is a fault."""
    if value.element != "index":
        return value
    if not is_unguarded(block):
        return resize_integer(block, convert(block, value, "i32"), "index", True)
    watch(block, Trait.INDEX_DOES_NOT_FIT, lambda cells: is_wide(cells["value"]), value)
    return value
