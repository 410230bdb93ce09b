"""Adds products of integer matrices, in the forms that a random generic would rarely take."""

import numpy as np

from block import listed
from cells import forget, is_inexact, make_cells
from generics import affine_map, as_attribute, random_strategy
from tensors import MAX_ITERATIONS, operands


def multiply_add(maps, ins, out, element, strategy):
    """Returns a generic's text, without its results. Loop 2 is reduced."""
    count = len({loop for loops in maps for loop in loops})
    spelled = listed(affine_map(count, [{loop: 1} for loop in loops]) for loops in maps)
    kinds = listed(['"parallel"', '"parallel"', '"reduction"'][:count])
    return (
        f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}\n"
        f"      ins({ins}) outs({out}){strategy} {{\n"
        f"  ^bb0(%left: {element}, %right: {element}, %sum: {element}):\n"
        f"    %term = arith.muli %left, %right : {element}\n"
        f"    %next = arith.addi %sum, %term : {element}\n"
        f"    linalg.yield %next : {element}\n  }}"
    )


def staged_product(graph, a):
    """Multiplies matrices through workgroup memory."""
    pick, (rows, depth) = graph.choices.pick, a.shape
    b = graph.argument([depth, graph.size(MAX_ITERATIONS // a.array.size)], a.element)
    start = graph.argument([rows, b.shape[1]], a.element)
    axes = (f"<loops = [{loop}], invocations = {pick([2, 3, 8])}>" for loop in range(2))
    text = f"tile = {[pick([1, 2, 3]), pick([1, 2, 3]), pick([1, 4, 6])]}"
    text += f" axes = [{listed(graph.choices.shuffled(axes))}] staging = {pick([1, 2])}"
    maps, out = [[0, 2], [2, 1], [0, 1]], operands([start])
    text = multiply_add(maps, operands([a, b]), out, a.element, as_attribute(text))
    cells = make_cells(a.element, start.array["value"] + a.array["value"] @ b.array["value"])
    cells = forget(cells, is_inexact(a.array).any(1))
    return graph.derive(start, cells, start.dynamic, f"{text} -> ")


def in_place(graph, a):
    """Adds an outer product to a memref, so that an element stored twice is wrong."""
    factors = [graph.argument([size], a.element) for size in a.shape]
    ins = " : ".join(map(listed, zip(*map(graph.to_memref, factors))))
    out, strategy = " : ".join(graph.to_memref(a)), random_strategy(graph.choices, [0, 1], 2, False)
    graph.lines.append(multiply_add([[0], [1], [0, 1]], ins, out, a.element, strategy))
    total = a.array["value"] + np.outer(*(factor.array["value"] for factor in factors))
    cells = make_cells(a.element, total, a.array["slack"])
    return graph.derive(a, cells, a.dynamic, f"bufferization.to_tensor {out} to ")
