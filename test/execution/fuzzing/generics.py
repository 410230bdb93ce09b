"""Adds a `linalg.generic` with random maps, a random body and perhaps a given strategy."""

import functools
import itertools
import math

import numpy as np

import folds
from basics import BINARY, EXTREMA
from block import Lanes, indent, listed, types
from bodies import ScalarBlock
from casts import clamp, combine, convert, get
from cells import make_cells
from elements import FLOATS, STORED
from hazards import storable
from tensors import MAX_ELEMENTS, MAX_ITERATIONS, Tensor, is_value, operands

# The number of reducers, whether they take runs, and whether they come after the axes.
SHARINGS = [(1, False, False), *itertools.product([2, 8], [False, True], [False, True])]


def affine_map(count, dims):
    """Each of `dims` maps the loops that it adds up to their factors."""
    exprs = (" + ".join(f"d{loop} * {n}" for loop, n in dim.items()) for dim in dims)
    names = listed(f"d{loop}" for loop in range(count))
    return f"affine_map<({names}) -> ({listed(exprs).replace(' * 1', '')})>"


def as_attribute(strategy):
    return f" attrs = {{tospirv.strategy = #tospirv.strategy<{strategy}>}}"


def random_strategy(choices, parallel, count, may_share):
    if not choices.one_in(4):
        return ""
    tile = [choices.pick([1, 1, 2, 3, 4]) for _ in range(count)]
    while math.prod(tile) > 12:
        tile[tile.index(max(tile))] = 1
    loops, cut = choices.shuffled(parallel), choices.below(len(parallel) + 1)
    groups = [group for group in (loops[:cut], loops[cut : cut + 1]) if group]
    axes = [f"<loops = {each}, invocations = {choices.pick([1, 3, 4])}>" for each in groups]
    sharing = ""
    if may_share:
        reducers, has_run, is_last = choices.pick(SHARINGS)
        sharing = f" reducers = {reducers}"
        if has_run:
            *outer, last = (loop for loop in range(count) if loop not in parallel)
            tile = [1 if loop in outer else size for loop, size in enumerate(tile)]
            sharing += f" run = {2 if tile[last] == 4 else tile[last]}"
        sharing += " reducers_last = true" * is_last
    return as_attribute(f"tile = {tile}" + f" axes = [{listed(axes)}]" * bool(axes) + sharing)


def find_operand(graph, sizes, needed):
    """Returns a tensor, and for each dimension its loops with their factors."""
    choices = graph.choices
    if not needed and not choices.one_in(3):
        for tensor in graph.pool[-1 - choices.below(len(graph.pool)) :]:
            free, dims = choices.shuffled(range(len(sizes))), []
            for size in tensor.shape:
                loop = next((loop for loop in free if sizes[loop] == size), None)
                free, dims = [other for other in free if other != loop], [*dims, {loop: 1}]
            if {None: 1} not in dims:
                return tensor, dims
    loops = [loop for loop in range(len(sizes)) if loop in needed or choices.one_in(2)]
    dims = [{loop: 1} for loop in choices.shuffled(loops)]
    if len(dims) > 1 and not needed and 0 not in sizes and choices.one_in(2):
        dims[-2:] = [{[*dims[-2]][0]: choices.pick([1, 2])} | dims[-1]]
    shape = [1 + sum((sizes[loop] - 1) * n for loop, n in dim.items()) for dim in dims]
    return graph.argument(shape), dims


def pick_loops(graph, a):
    """Returns the loops' sizes, the inputs with their dimensions, and the parallel loops."""
    choices = graph.choices
    order = choices.shuffled(range(len(a.shape)))
    sizes = [a.shape[dim] for dim in order]
    inputs = [(a, [{order.index(dim): 1} for dim in range(len(order))])]
    for _ in choices.repeat(1, min(2, 5 - len(sizes))):
        sizes.append(graph.size(MAX_ITERATIONS // max(math.prod(sizes), 1)))
    if extra := range(len(order), len(sizes)):
        inputs.append(find_operand(graph, sizes, extra))
    inputs += [find_operand(graph, sizes, ()) for _ in choices.repeat(1, 2)]
    parallel = choices.shuffled(range(len(sizes)))
    if parallel and choices.one_in(2):
        del parallel[choices.below(len(parallel)) :]
    while math.prod(sizes[loop] for loop in parallel) > MAX_ITERATIONS // 2:
        parallel.pop()
    return sizes, inputs, parallel


def start_body(graph, sizes, inputs, order):
    """Returns a body that uses all inputs, and its lanes with the loops in `order`."""
    choices, count = graph.choices, math.prod(sizes)
    grid = np.indices([sizes[loop] for loop in order]).reshape(len(sizes), count)
    loops = dict(zip(order, grid))
    # Loops in the body of a long reduction would pass some drivers' limit on iterations.
    body, lanes = ScalarBlock(graph.context, max_depth=int(count <= MAX_ELEMENTS)), Lanes(count)
    body.tables = graph.tables()
    for tensor, dims in inputs:
        body.pool.append(value := body.fresh(tensor.element))
        at = tuple(sum(loops[loop] * n for loop, n in dim.items()) for dim in dims)
        lanes[value] = np.broadcast_to(tensor.array[at], count)
    for value in body.pool[:-1]:
        body.pool.append(combine(body, body.pool[-1], value))
    has_index = "index" in body.elements
    if sizes and choices.one_in(2 if has_index else 6):
        last, loop = body.pool[-1], choices.below(len(sizes))
        index = body.emit(f"linalg.index {loop} : index", "index", None, lambda: loops[loop])
        body.pool.append(index if has_index else convert(body, index, "i32"))
        body.pool.append(combine(body, last, body.grow(1).pool[-1]))
    return body.grow(1), lanes


def add_search(body, element):
    key, place = get(body, element), get(body, "i32")
    update = body.choices.pick(["select", "maximumf" if element in FLOATS else "maxsi"])
    body.lines += [
        f"%wins = arith.{'cmpf o' if element in FLOATS else 'cmpi s'}gt, {key}, %out0 : {element}",
        f"%next0 = arith.{update} {'%wins, ' * (update == 'select')}{key}, %out0 : {element}",
        f"%next1 = arith.select %wins, {place}, %out1 : i32",
    ]
    return [key, place], functools.partial(folds.search, element=element, update=update), False


def add_polynomial(body, element):
    term, three = convert(body, body.pool[-1], element), body.constant(3, element)
    body.lines += [
        f"%scaled = arith.muli %out0, {three} : {element}",
        f"%next0 = arith.addi %scaled, {term} : {element}",
    ]
    return [term], lambda rows: [folds.polynomial(rows, element, 3)], False


def add_combiner(body, element):
    names = ["addf", *EXTREMA] if element in FLOATS else [n for n in BINARY if n != "subi"]
    name, term = body.choices.pick(names + names[:1] * 4), convert(body, body.pool[-1], element)
    has_whole_terms = not body.context.has_reals
    if name == "addf" and body.choices.one_in(2):
        # Small whole terms have an exact sum, however long, so that none can get lost unseen.
        term = body.apply("math.roundeven", np.rint, clamp(body, term, -99, 99))
        has_whole_terms = True
    body.lines.append(f"%next0 = arith.{name} %out0, {term} : {element}")
    if (name, element) == ("addf", "f16"):
        return [term], lambda rows: [folds.half_sum(rows)], False

    def fold(rows):
        starts = rows["value"][:, 0]
        return [folds.fold_rows(name, rows, element, has_whole_terms & (starts == np.rint(starts)))]

    return [term], fold, True


def add_reduction(body, element):
    """Adds the last lines of a body, which make %next0... of %out0...

    Returns the terms, a function from their rows to the results, and whether the order is free.
    """
    ordered = [add_polynomial] * (element not in FLOATS and element != "i1")
    return body.choices.pick([add_combiner] * 3 + [add_search] + ordered)(body, element)


def initial(graph, element, shape, loop_sizes):
    if graph.choices.one_in(3):
        return graph.argument(shape, element)
    sizes = [size() for size in loop_sizes]
    if graph.has_constant_operands and graph.choices.one_in(3):
        sizes = [graph.index(size) for size in shape]
    blank = Tensor("", element, make_cells(element, np.ones(shape)), [*map(is_value, sizes)])
    empty = graph.define(f"tensor.empty({listed(filter(is_value, sizes))}) : {blank.type}")
    text = f"linalg.fill ins({graph.scalar(1, element)} : {element}) outs({empty} : {blank.type})"
    return graph.derive(blank, blank.array, blank.dynamic, f"{text} -> ")


def generic(graph, a):
    choices, stored = graph.choices, graph.context.stored
    sizes, inputs, parallel = pick_loops(graph, a)
    reduced = [loop for loop in range(len(sizes)) if loop not in parallel]
    shape, length = [sizes[loop] for loop in parallel], math.prod(sizes[n] for n in reduced)
    body, lanes = start_body(graph, sizes, inputs, parallel + reduced)
    element = body.pool[-1].element
    if element not in STORED or choices.one_in(4):
        element = choices.pick(stored)
    if reduced:
        terms, fold, may_share = add_reduction(body, "i64" if element == "index" else element)
        yielded = [f"%next{n}" for n in range(len(terms))]
    else:
        terms = [convert(body, body.pool[-1], element)]
        terms += [get(body, choices.pick(stored)) for _ in choices.repeat(1, 1)]
        yielded = terms = [storable(body, term) for term in terms]
        may_share = False

    def size_of(loop):
        tensor, dims = next(each for each in inputs if {loop: 1} in each[1])
        return lambda: graph.dim(tensor, dims.index({loop: 1}))

    inits = [initial(graph, term.element, shape, map(size_of, parallel)) for term in terms]
    body.run(lanes)
    arrays = [lanes[term].reshape(math.prod(shape), length) for term in terms]
    if reduced:
        arrays = fold(*(np.hstack([i.array.reshape(-1, 1), x]) for i, x in zip(inits, arrays)))
    results = [
        Tensor(graph.context.name(), init.element, array.reshape(shape), init.dynamic)
        for array, init in zip(arrays, inits)
    ]

    maps = [dims for _, dims in inputs] + [[{loop: 1} for loop in parallel]] * len(inits)
    kinds = ('"reduction"' if loop in reduced else '"parallel"' for loop in range(len(sizes)))
    declared = [f"{value}: {value.type}" for value in body.pool[: len(inputs)]]
    declared += [f"%out{n}: {init.element}" for n, init in enumerate(inits)]
    graph.lines += [
        f"{listed(results)} = linalg.generic {{",
        f"    indexing_maps = [{listed(affine_map(len(sizes), dims) for dims in maps)}],",
        f"    iterator_types = [{listed(kinds)}]}}",
        f"    ins({operands([tensor for tensor, _ in inputs])}) outs({operands(inits)})"
        f"{random_strategy(choices, parallel, len(sizes), may_share)} {{",
        f"^bb0({listed(declared)}):",
        *indent(body.lines),
        f"  linalg.yield {listed(yielded)} : {types(terms)}",
        f"}} -> ({types(results)})",
    ]
    graph.pool += results[:-1]
    return results[-1]
