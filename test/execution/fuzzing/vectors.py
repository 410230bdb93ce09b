"""Adds ops that build, rearrange and reduce vectors."""

import math

import numpy as np

from block import type_name
from casts import get, index_below
from cells import forget, is_inexact, make_cells, numbers
from context import Trait
from elements import FLOATS, STORED, width
from folds import fold_rows
from hazards import clipped, is_outside, is_unguarded, storable, watch, wild_index

SHAPES = [None, None, (4,), (2,), (3,), (5,), (1,), (), (2, 2), (2, 3), (8,), (3, 1), (2, 1, 2)]
# The kinds of `vector.multi_reduction`, with the ops that they stand for.
INTEGER_KINDS = {"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"}
INTEGER_KINDS |= {name: name for name in ("maxsi", "minsi", "maxui", "minui")}
FLOAT_KINDS = {"add": "addf", "maximumf": "maximumf", "minnumf": "minnumf"}


def shape_cast(block, a, shape):
    if a.shape == shape:
        return a
    text = f"vector.shape_cast {a} : {a.type} to {type_name(a.element, shape)}"
    return block.move(text, a.element, shape, lambda x: x.reshape(-1, *shape), a)


def broadcast(block, a, shape):
    text = f"vector.broadcast {a} : {a.type} to {type_name(a.element, shape)}"
    return block.move(text, a.element, shape, lambda x: x.reshape(-1, *[1] * len(shape)), a)


def flatten(block, a):
    return shape_cast(block, a, (math.prod(a.shape),)) if a.shape else broadcast(block, a, (1,))


def extract(block, a):
    at = [block.choices.below(size) for size in a.shape]
    text = f"vector.extract {a}{at} : {a.element} from {a.type}"
    return block.move(text, a.element, None, lambda x: x[:, *at], a)


def shuffle(block, a, count):
    mask = [block.choices.below(2 * a.shape[0]) for _ in range(count)]
    text = f"vector.shuffle {a}, {a} {mask} : {a.type}, {a.type}"
    return block.move(text, a.element, (count,), lambda x: np.hstack([x, x])[:, mask], a)


def reshape(block, value, shape):
    """Returns a value of `shape` with elements of `value`."""
    if value.shape == shape:
        return value
    if not shape:
        scalar = value if value.shape is None else extract(block, value)
        return scalar if shape is None else broadcast(block, scalar, shape)
    if not value.shape:
        return broadcast(block, value, shape)
    flat, count = flatten(block, value), math.prod(shape)
    return shape_cast(block, flat if flat.shape == (count,) else shuffle(block, flat, count), shape)


def insert(block, a):
    element, at = get(block, a.element), [block.choices.below(size) for size in a.shape]

    def compute(x, y):
        x = x.copy()
        x[:, *at] = y
        return x

    text = f"vector.insert {element}, {a}{at} : {a.element} into {a.type}"
    return block.move(text, a.element, a.shape, compute, a, element)


def extract_dynamic(block, a):
    a = flatten(block, a)
    at = index_below(block, a.shape[0])

    def compute(x, index):
        return forget(x[np.arange(len(x)), clipped(index, a.shape[0])], is_inexact(index))

    text = f"vector.extract {a}[{at}] : {a.element} from {a.type}"
    return block.move(text, a.element, None, compute, a, at)


def transpose(block, a):
    order = block.choices.shuffled(range(len(a.shape)))
    shape, axes = tuple(a.shape[dim] for dim in order), [dim + 1 for dim in order]
    text = f"vector.transpose {a}, {order} : {a.type} to {type_name(a.element, shape)}"
    return block.move(text, a.element, shape, lambda x: x.transpose(0, *axes), a)


def extract_slice(block, a):
    start = block.choices.below(a.shape[0])
    shape = (a.shape[0] - start, *a.shape[1:])
    text = f"vector.extract_strided_slice {a} {{offsets = [{start}], sizes = [{shape[0]}], "
    text += f"strides = [1]}} : {a.type} to {type_name(a.element, shape)}"
    return block.move(text, a.element, shape, lambda x: x[:, start:], a)


def reduce(block, a):
    dim = block.choices.below(len(a.shape))
    shape = a.shape[:dim] + a.shape[dim + 1 :] or None
    start, kinds = (
        get(block, a.element, shape),
        FLOAT_KINDS if a.element in FLOATS else INTEGER_KINDS,
    )
    kind = block.choices.pick([*kinds])

    def compute(x, y):
        rows = np.concatenate([y[..., None], np.moveaxis(x, dim + 1, -1)], -1)
        return fold_rows(kinds[kind], rows, a.element, not block.context.has_reals)

    text = f"vector.multi_reduction <{kind}>, {a}, {start} [{dim}] : {a.type} to {start.type}"
    return block.move(text, a.element, shape, compute, a, start)


def bitcast(block, _):
    source, element = (block.choices.pick(["i32", "i8", "i16", "i64"]) for _ in range(2))
    count = max(width(element) // width(source), 1) * block.choices.pick([1, 2])
    a, shape = get(block, source, (count,)), (count * width(source) // width(element),)

    def compute(x):
        values = np.ascontiguousarray(numbers(x, source), STORED[source]).view(STORED[element])
        return forget(make_cells(element, values), is_inexact(x).any(1))

    text = f"vector.bitcast {a} : {a.type} to {type_name(element, shape)}"
    return block.move(text, element, shape, compute, a)


def vector_op(block):
    a, pick = block.any(), block.choices.pick
    if not a.shape:
        return insert(block, reshape(block, a, pick([shape for shape in SHAPES if shape])))
    ops = [extract, insert, extract_dynamic, transpose, extract_slice, reduce, reduce, bitcast]
    return pick([*ops, lambda block, a: reshape(block, a, pick(SHAPES))])(block, a)


def through_memory(block):
    """Stores a vector in an array of the invocation, changes it, and reads a window."""
    pick = block.choices.pick
    element, size, length = pick(block.elements), pick([2, 5]), pick([2, 3])
    a, new, padding = (storable(block, get(block, element, s)) for s in [(size,), None, None])
    zero, start = block.constant(0, "index"), index_below(block, size)
    if is_unguarded(block):
        at = wild_index(block, size)
        watch(block, Trait.OUT_OF_BOUNDS, lambda index: is_outside([size], index), at)
    else:
        at = index_below(block, size)
    array, type_ = block.context.name(), f"memref<{size}x{element}>"
    block.lines += [
        f"{array} = memref.alloca() : {type_}",
        f"vector.store {a}, {array}[{zero}] : {type_}, {a.type}",
        f"memref.store {new}, {array}[{at}] : {type_}",
    ]

    def compute(x, y, outside, position, first):
        x, rows = np.hstack([x, *[outside[:, None]] * length]), np.arange(len(x))
        x[rows, clipped(position, size)] = y
        x = x[rows[:, None], clipped(first, size)[:, None] + np.arange(length)]
        x = block.context.spoil(x, element, is_outside([size], position))
        return forget(x, is_inexact(position) | is_inexact(first))

    text = f"vector.transfer_read {array}[{start}], {padding} : {type_}, "
    text += type_name(element, (length,))
    return block.move(text, element, (length,), compute, a, new, padding, at, start)
