"""Adds `tospirv.scan` and `tm_tensor.scan`."""

import numpy as np

from basics import arith, compare
from block import listed, types
from elements import FLOATS
from regions import (
    Region,
    add_results,
    argument_like,
    combined,
    converted,
    of_any_type,
    pick_combiner,
    pick_dimension,
    spell_op,
    spell_tm_op,
    whole_terms,
    without,
)
from tensors import Tensor, operands

# The reference takes a step for each element of a sequential scan.
MAX_SEQUENTIAL = 200


def linear_maps(merge, a, b, c, d):
    """Composes x -> a * x + b with x -> c * x + d. An odd factor forgets nothing."""
    a, c = (arith(merge, "ori", each, 1) for each in (a, c))
    return [arith(merge, "muli", a, c), arith(merge, "addi", arith(merge, "muli", b, c), d)]


def first_maximum(merge, key, payload, other_key, other_payload):
    wins = compare(merge, "sgt", other_key, key)
    return [merge.select(wins, other_key, key), merge.select(wins, other_payload, payload)]


def segmented_sum(merge, total, starts, term, restarts):
    total = merge.select(restarts, term, arith(merge, "addi", total, term))
    return [total, arith(merge, "ori", starts, restarts)]


def pair_merge(graph, a):
    """Returns two inputs, and an associative region that is not commutative."""
    a = converted(graph, a, "i32") if a.element in [*FLOATS, "i1"] else a
    build = graph.choices.pick([linear_maps, first_maximum, segmented_sum])
    b = of_any_type(graph, argument_like(graph, a))
    b = converted(graph, b, {linear_maps: a.element, segmented_sum: "i1"}.get(build, b.element))
    merge = Region(graph.context, [a.element, b.element] * 2)
    merge.results = build(merge, *merge.arguments)
    return [a, b], merge


def scan_in_order(merge, rows):
    rows = [each.copy() for each in rows]
    for at in range(1, len(rows[0])):
        state = merge(*(each[at - 1 : at] for each in rows), *(each[at : at + 1] for each in rows))
        for each, cells in zip(rows, state):
            each[at : at + 1] = cells
    return rows


def scan_by_doubling(merge, rows):
    """Gives the same if `merge` is associative, in far fewer steps."""
    for power in range(max(len(rows[0]) - 1, 0).bit_length()):
        step = 2**power
        merged = merge(*(each[:-step] for each in rows), *(each[step:] for each in rows))
        rows = [np.concatenate([each[:step], cells]) for each, cells in zip(rows, merged)]
    return rows


def random_strategy(choices, may_share):
    if not choices.one_in(5):
        return ""
    team, tile = choices.pick([1, 2, 8, 32]) if may_share else 1, choices.pick([1, 2, 4])
    fields = f"invocations = {choices.pick([32, 64])}, team = {team}, tile = {tile}"
    return f" {{tospirv.strategy = #tospirv.scanning<{fields}, rounds = {choices.pick([1, 2])}>}}"


def tm_scan(graph, a, dim, merge, start, is_exclusive, result):
    """The second result has the last element of each row."""
    cells = result.array.take(-1, dim) if a.shape[dim] else start.array
    last = Tensor(graph.context.name(), a.element, np.asarray(cells), start.dynamic)
    head = f"scan dimension({dim}) inclusive({str(not is_exclusive).lower()})"
    spell_tm_op(graph, [result, last], head, [a], [a, start], merge)
    return add_results(graph, [last, result])


def scan(graph, a):
    choices, a = graph.choices, of_any_type(graph, a)
    dim, name = pick_dimension(graph, a), None
    length = a.shape[dim]
    is_sequential = length <= MAX_SEQUENTIAL and choices.one_in(4)
    if is_sequential:
        inputs = [a, *(of_any_type(graph, argument_like(graph, a)) for _ in choices.repeat(1, 1))]
        merge = Region(graph.context, [each.element for each in inputs] * 2)
        merge.yield_anything(graph, [each.element for each in inputs])
    elif choices.one_in(3):
        inputs, merge = pair_merge(graph, a)
    else:
        name, merge = pick_combiner(choices, a.element), Region(graph.context, [a.element] * 2)
        inputs = [whole_terms(graph, a, length + 1) if name == "addf" else a]
        merge.results = [combined(merge, name, *merge.arguments)]

    def new_start(like):
        start = graph.argument(without(a.shape, dim))
        start.dynamic = without(a.dynamic, dim)
        start = converted(graph, start, like.element)
        return whole_terms(graph, start, length + 1) if name == "addf" else start

    is_tm, is_exclusive = len(inputs) == 1 and choices.one_in(4), choices.one_in(3)
    has_start = is_exclusive or not is_tm and choices.one_in(2)
    starts = [new_start(each) for each in inputs if has_start or is_tm]
    direction = -1 if not is_tm and choices.one_in(3) else 1
    rows = [np.moveaxis(each.array, dim, 0)[::direction] for each in inputs]
    if has_start:
        rows = [np.concatenate([start.array[None], each]) for start, each in zip(starts, rows)]
    rows = (scan_in_order if is_sequential else scan_by_doubling)(merge, rows)
    rows = [each[has_start and not is_exclusive :][:length][::direction] for each in rows]
    results = [
        Tensor(graph.context.name(), each.element, np.moveaxis(cells, 0, dim), a.dynamic)
        for each, cells in zip(inputs, rows)
    ]
    if is_tm:
        return tm_scan(graph, inputs[0], dim, merge, starts[0], is_exclusive, results[0])
    head = "tospirv.scan" + " exclusive" * is_exclusive + " reverse" * (direction < 0)
    head += " sequential" * is_sequential + f" {listed(inputs)}"
    head += f" from({operands(starts)})" * has_start + f" dimension = {dim}"
    head += f"{random_strategy(choices, not is_sequential)} : {types(inputs)}"
    spell_op(graph, results, head, merge)
    return add_results(graph, results)
