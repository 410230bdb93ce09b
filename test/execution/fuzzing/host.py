"""Adds code between the Linalg ops: scalars, single elements, and control flow around tensors."""

import functools

import shapes
from basics import BINARY
from block import Lanes, TensorShape, Value, listed
from bodies import ScalarBlock, TensorBlock
from casts import convert, index_below
from cells import forget, is_inexact, make_cells
from context import Trait
from elements import STORED
from hazards import clipped, is_outside, is_unguarded, read, storable, watch, wild_index
from tensors import Tensor


def run(graph, block, lanes):
    graph.lines += block.lines
    block.run(lanes)


def set_element(graph, a):
    """Computes scalars from elements of tensors, and writes one into `a`."""
    block, lanes = ScalarBlock(graph.context, max_depth=2), Lanes(1)
    block.tables = graph.tables()
    for _ in range(2):
        table = graph.choices.pick(block.tables[::-1])
        at = [block.constant(graph.choices.below(size), "index") for size in table.array.shape]
        block.pool.append(read(block, table, at))
    value = storable(block, convert(block, block.grow(3).pool[-1], a.element))
    is_wild = a.shape and is_unguarded(block)
    indices = [(wild_index if is_wild else index_below)(block, size) for size in a.shape]
    if is_wild:
        watch(block, Trait.OUT_OF_BOUNDS, functools.partial(is_outside, a.shape), *indices)
    run(graph, block, lanes)
    at, cells = [lanes[index][0] for index in indices], a.array.copy()
    cells[tuple(clipped(lanes[i], size)[0] for i, size in zip(indices, a.shape))] = lanes[value][0]
    cells = graph.context.spoil(cells, a.element, is_outside(a.shape, *at))
    cells = forget(cells, any(map(is_inexact, at)))
    return graph.derive(
        a, cells, a.dynamic, f"tensor.insert {value} into {a}[{listed(indices)}] : "
    )


def whole_tensor_ops(graph, a):
    """Computes with `arith` and `math` ops on tensors, perhaps in branches and loops."""
    block, lanes = TensorBlock(graph.context, max_depth=1), Lanes(1)
    shape, static = TensorShape(a.shape), [False] * len(a.shape)
    for tensor in (graph.argument(a.shape, graph.choices.pick([a.element, "i32"])), a):
        tensor = shapes.cast(graph, tensor, static) if any(tensor.dynamic) else tensor
        block.pool.append(Value(tensor.name, tensor.element, shape))
        lanes[block.pool[-1]] = tensor.array[None]
    block.pool.append(block.random_op())
    value = block.reshape(block.grow(1).pool[-1], shape)
    value = value if value.element in STORED else convert(block, value, a.element)
    run(graph, block, lanes)
    return Tensor(value.name, value.element, lanes[value].reshape(shape), static)


def swapping_loop(graph, a):
    """Swaps two tensors and changes one, as often as the device says."""
    b, trips = graph.argument(a.shape, a.element), graph.choices.below(4)
    b.dynamic, name = a.dynamic, graph.choices.pick(["addi", "xori", "muli"])
    zero, one = (graph.scalar(number, "index") for number in (0, 1))
    end, x, y = graph.hidden_index(trips), a.array, b.array
    for _ in range(trips):
        value = BINARY[name](x["value"], y["value"])
        x, y = make_cells(a.element, value, x["slack"] + y["slack"]), x
    results = [Tensor(graph.context.name(), a.element, cells, a.dynamic) for cells in (y, x)]
    graph.lines += [
        f"{results[1]}, {results[0]} = scf.for %i = {zero} to {end} step {one}",
        f"    iter_args(%x = {a}, %y = {b}) -> ({a.type}, {a.type}) {{",
        f"  %z = arith.{name} %x, %y : {a.type}",
        f"  scf.yield %z, %x : {a.type}, {a.type}",
        "}",
    ]
    graph.pool.append(results[0])
    return results[1]
