"""Adds `tospirv.scatter` and `tm_tensor.scatter`."""

import math

import numpy as np

from basics import arith
from block import listed, types
from casts import convert, resize_integer
from cells import forget, is_inexact, make_cells
from context import Trait
from hazards import is_unguarded
from regions import (
    Region,
    add_results,
    combined,
    converted,
    each_element,
    of_any_type,
    pick_combiner,
    spell_op,
    spell_tm_op,
    whole_terms,
)
from tensors import LONG_SIZES, MAX_ITERATIONS, Tensor

# Unless the region is associative, the reference takes a step for each update of one element.
MAX_IN_ORDER = 300
# The elements of an argument that holds indices, with their bits in memory.
WIDTHS = {"i32": 32, "i64": 64, "index": 32, "i16": 16, "i8": 8}


def count_earlier(keys):
    """Returns, for each of the sorted `keys`, how many before it are equal to it."""
    return np.arange(len(keys)) - np.searchsorted(keys, keys)


def merge_pairs(region, keys, updates):
    """Leaves one update for each of the sorted `keys`, if `region` is associative."""
    while (is_second := count_earlier(keys) % 2 == 1).any():
        [seconds] = np.nonzero(is_second)
        [updates[seconds - 1]] = region(updates[seconds - 1], updates[seconds])
        keys, updates = keys[~is_second], updates[~is_second]
    return keys, updates


def scattered(graph, dest, dims, indices, updates, region, is_associative):
    """Returns the cells of the result. `indices` and `updates` are cells too."""
    sizes = [dest.shape[dim] for dim in dims]
    moved = np.moveaxis(dest.array, dims, range(len(dims)))
    slices = moved.reshape(math.prod(sizes), -1).copy()
    places = [each["value"].reshape(-1) for each in indices]
    keys = np.ravel_multi_index([each.astype(int) for each in places], sizes, mode="clip")
    order = np.argsort(keys, kind="stable")
    keys, updates = keys[order], updates.reshape(len(keys), slices.shape[1])[order]
    if is_associative:
        keys, updates = merge_pairs(region, keys, updates)
    earlier = count_earlier(keys)
    for count in np.unique(earlier):
        is_due = earlier == count
        [slices[keys[is_due]]] = region(slices[keys[is_due]], updates[is_due])
    cells = np.moveaxis(slices.reshape(moved.shape), range(len(dims)), dims)
    is_outside = any((each >= size).any() for each, size in zip(places, sizes))
    is_unknown = any(is_inexact(each).any() for each in indices)
    graph.context.note(Trait.OUT_OF_BOUNDS, is_outside)
    # With other indices, the region gets other operands, on which it may fault.
    graph.context.note(Trait.UNKNOWN_PATH, is_unknown and graph.context.is_careless)
    return forget(graph.context.spoil(cells, dest.element, is_outside), is_unknown)


def random_places(graph, batch, sizes, is_unique):
    """Returns the indices for each of `sizes`. They often crowd on a few slices."""
    choices, total = graph.choices, math.prod(sizes)
    if is_unique:
        keys = choices.data.permutation(total)[: math.prod(batch)].reshape(batch)
    else:
        few = choices.data.integers(0, total, choices.pick([4 * total, 4 * total, 5, 1]))
        keys = choices.data.choice(few, batch)
    places = [np.array(each) for each in np.unravel_index(keys, sizes)]
    if places[0].size and is_unguarded(graph):
        dim = choices.below(len(sizes))
        stray = choices.pick([sizes[dim], -1, 2**31, 2**32])
        places[dim].flat[choices.data.integers(places[0].size)] = stray
    return places


def index_argument(graph, places, elements):
    fitting = [each for each in elements if places.max(initial=0) < 2 ** (WIDTHS[each] - 1)]
    element = graph.choices.pick(fitting)
    indices = graph.argument(places.shape, element)
    indices.array = make_cells(element, places)
    return indices


def computed_indices(graph, source, size):
    def build(body, x):
        index = arith(body, "remui", convert(body, x, "i32"), size)
        element = body.choices.pick(["i32", "i64", "index"])
        return index if element == "i32" else resize_integer(body, index, element, False)

    return each_element(graph, source, build)


def random_batch(graph, room):
    if room >= LONG_SIZES[0] and graph.choices.one_in(4):
        return [graph.choices.pick([size for size in LONG_SIZES if size <= room])]
    batch = []
    for _ in range(graph.choices.pick([1, 1, 1, 2, 0])):
        batch.append(graph.size(room // max(math.prod(batch), 1)))
    return batch


def find_tensor(graph, shape):
    """Returns a tensor of the pool that has `shape`, or a new argument."""
    ready = [each for each in graph.pool[::-1] if each.shape == tuple(shape)]
    if ready and not graph.choices.one_in(3):
        return graph.choices.pick(ready)
    return graph.argument(shape)


class Combination:
    """A region that takes an old element and an update, and the operands that suit it."""

    def __init__(self, graph, dest, updates, count, may_mix_types):
        kind = graph.choices.pick(
            ["overwrite", "combine", "combine"] + ["any"] * (count <= MAX_IN_ORDER)
        )
        self.is_associative = kind != "any"
        if self.is_associative or not may_mix_types:
            updates = converted(graph, updates, dest.element)
        self.region = region = Region(graph.context, [dest.element, updates.element])
        if kind == "any":
            region.yield_anything(graph, [dest.element])
        elif kind == "overwrite":
            region.results = region.arguments[1:]
        else:
            name = pick_combiner(graph.choices, dest.element)
            region.results = [combined(region, name, *region.arguments)]
            if name == "addf":
                dest, updates = (whole_terms(graph, each, count + 1) for each in (dest, updates))
        self.dest, self.updates = dest, updates

    def apply(self, graph, dims, indices, updates):
        dest = self.dest
        cells = scattered(graph, dest, dims, indices, updates, self.region, self.is_associative)
        return Tensor(graph.context.name(), dest.element, cells, dest.dynamic)


def own_scatter(graph, dest):
    choices, rank = graph.choices, len(dest.shape)
    dims = sorted(choices.shuffled(range(rank))[: 1 + choices.below(rank)])
    sizes, is_unique = [dest.shape[dim] for dim in dims], choices.one_in(5)
    rest = [size for dim, size in enumerate(dest.shape) if dim not in dims]
    batch = random_batch(
        graph, math.prod(sizes) if is_unique else MAX_ITERATIONS // math.prod(rest)
    )
    if not rest and not is_unique and choices.one_in(3):
        batch = list(choices.pick(graph.pool[::-1]).shape)
    if not is_unique and choices.one_in(3):
        indices = [computed_indices(graph, find_tensor(graph, batch), size) for size in sizes]
    else:
        indices = [
            index_argument(graph, each, WIDTHS)
            for each in random_places(graph, batch, sizes, is_unique)
        ]
    updates = of_any_type(graph, find_tensor(graph, batch + rest))
    how = Combination(graph, dest, updates, math.prod(batch), may_mix_types=True)
    result = how.apply(graph, dims, [each.array for each in indices], how.updates.array)
    head = f"tospirv.scatter {'unique ' * is_unique}{how.updates}"
    head += f" into {how.dest}[{listed(indices)}] dims = {dims}"
    if not is_unique and choices.one_in(4):
        head += f' {{tospirv.strategy = "{choices.pick(["serial", "sorted"])}"}}'
    spell_op(
        graph,
        [result],
        f"{head} : {how.updates.type} into {dest.type}[{types(indices)}]",
        how.region,
    )
    return result


def tm_scatter(graph, dest):
    """Each update is a window. The reference takes its elements as updates of their own."""
    choices, rank = graph.choices, len(dest.shape)
    first = choices.below(rank + 1)
    window = [1] * first + [choices.pick([n, 1, min(n, 2)]) for n in dest.shape[first:]]
    mapped = choices.shuffled([dim for dim in range(rank) if dim < first or choices.one_in(2)]) or [
        0
    ]
    # Where a size is dynamic, a window without an index must be whole.
    unmapped = [dim for dim in range(first, rank) if dim not in mapped]
    for dim in unmapped:
        window[dim] = dest.shape[dim] if dest.dynamic[dim] else window[dim]
    count = (random_batch(graph, MAX_ITERATIONS // math.prod(window)) or [1])[0]
    starts = random_places(
        graph, [count], [dest.shape[dim] - window[dim] + 1 for dim in mapped], False
    )
    indices = index_argument(graph, np.stack(starts, 1), ["i32", "i64"])
    updates = graph.argument([count, *window[first:]])
    for dim in unmapped:
        updates.dynamic[1 + dim - first] &= window[dim] == dest.shape[dim]
    how = Combination(graph, dest, updates, count, may_mix_types=False)
    places = list(np.indices([count, *window])[1:])
    for dim, start in zip(mapped, starts):
        places[dim] = places[dim] + start.reshape(-1, *[1] * rank)
    places = [make_cells("i64", each) for each in places]
    result = how.apply(graph, list(range(rank)), places, how.updates.array)
    how.region.arguments.reverse()
    head = f"scatter {{dimension_map = array<i64: {listed(mapped)}>}}"
    head += f" unique_indices({choices.pick(['false', 'true'])})"
    spell_tm_op(graph, [result], head, [how.updates, indices], [how.dest], how.region)
    return result


def scatter_into(graph, dest):
    """The result has the type of `dest`."""
    is_tm = graph.choices.one_in(4)
    return (tm_scatter if is_tm else own_scatter)(graph, dest)


def scatter(graph, a):
    return add_results(graph, [scatter_into(graph, of_any_type(graph, a))])
