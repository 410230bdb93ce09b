"""Adds ops that change a tensor's shape or type, other than slices."""

import numpy as np

from block import listed, types
from cells import make_cells
from tensors import is_value


def pad(graph, a):
    widths = [[graph.choices.pick([0, 1, 0, 3]) for _ in range(2)] for _ in a.shape]
    low, high = ([graph.index(pair[side]) for pair in widths] for side in range(2))
    dynamic = [was or is_value(x) or is_value(y) for was, x, y in zip(a.dynamic, low, high)]
    indices = listed(f"%i{dim}: index" for dim in range(len(a.shape)))
    text = f"tensor.pad {a} low[{listed(low)}] high[{listed(high)}] {{ ^bb0({indices}): "
    text += f"tensor.yield {graph.scalar(1, a.element)} : {a.element} }} : {a.type} to "
    array = make_cells(a.element, np.ones([n + sum(pair) for n, pair in zip(a.shape, widths)]))
    array[tuple(slice(pair[0], pair[0] + n) for n, pair in zip(a.shape, widths))] = a.array
    return graph.derive(a, array, dynamic, text)


def concat(graph, a):
    dim, shape = graph.choices.below(len(a.shape)), list(a.shape)
    shape[dim] = graph.size(9)
    b = a if graph.choices.one_in(3) else graph.argument(shape, a.element)
    b.dynamic = list(a.dynamic)
    parts = graph.choices.shuffled([a, b])
    text = f"tensor.concat dim({dim}) {listed(parts)} : ({types(parts)}) -> "
    return graph.derive(a, np.concatenate([part.array for part in parts], dim), a.dynamic, text)


def reshape(graph, a):
    dim, shape, dynamic = graph.choices.below(len(a.shape)), list(a.shape), list(a.dynamic)
    collapses = dim + 1 < len(shape) and not graph.choices.one_in(2)
    count = len(shape) - collapses
    groups = [[n + (n > dim)] if n != dim else [n, n + 1] for n in range(count)]
    if collapses:
        shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
        dynamic[dim : dim + 2] = [dynamic[dim] or dynamic[dim + 1]]
        text = f"tensor.collapse_shape {a} {groups} : {a.type} into "
    else:
        factor = graph.choices.pick([n for n in (1, 2, 3, 4, 8) if shape[dim] % n == 0])
        sizes, rest = [graph.dim(a, n) for n in range(count)], shape[dim] // factor
        spelled = str(rest)
        if dynamic[dim]:
            spelled = graph.index(rest)
            spelled = spelled if is_value(spelled) else graph.scalar(rest, "index")
        parts = graph.choices.shuffled([(rest, spelled), (factor, str(factor))])
        shape[dim : dim + 1], sizes[dim : dim + 1] = zip(*parts)
        dynamic = map(is_value, sizes)
        text = f"tensor.expand_shape {a} {groups} output_shape [{listed(sizes)}] : {a.type} into "
    return graph.derive(a, a.array.reshape(shape), dynamic, text)


def cast(graph, a, dynamic=None):
    """Hides sizes or reveals them, which folding then carries to the ops around."""
    dynamic = [graph.choices.one_in(2) for _ in a.shape] if dynamic is None else dynamic
    return graph.derive(a, a.array, dynamic, f"tensor.cast {a} : {a.type} to ")
