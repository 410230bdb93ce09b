"""What the ops with a region share: regions that the reference can call, and their operands."""

import numpy as np

from basics import BINARY, EXTREMA, arith
from block import Lanes, indent, listed, types
from bodies import ScalarBlock
from casts import clamp, combine, convert
from elements import FLOATS, STORED
from generics import affine_map
from tensors import Tensor, is_value, operands


class Region(ScalarBlock):
    """A block that takes scalars of `elements`, and yields `results`."""

    def __init__(self, context, elements):
        super().__init__(context, max_depth=1)
        self.arguments = [self.fresh(element) for element in elements]
        self.pool, self.results = list(self.arguments), []

    def __call__(self, *arrays):
        """Returns the results for arrays of one shape, element by element."""
        lanes = Lanes(arrays[0].size)
        lanes.update(zip(self.arguments, (each.reshape(-1) for each in arrays)))
        self.run(lanes)
        return [lanes[each].reshape(arrays[0].shape) for each in self.results]

    def yield_anything(self, graph, elements):
        """Yields random functions of all arguments, which may read tensors and may fault."""
        self.tables = graph.tables()
        for value in self.arguments[:-1]:
            self.pool.append(combine(self, self.pool[-1], value))
        for element in elements:
            result = convert(self, self.grow(1).pool[-1], element)
            # A lone sum or product of floats might be regrouped, and so round differently.
            is_float = element in FLOATS
            self.results.append(
                self.apply("arith.negf", np.negative, result) if is_float else result
            )

    def spell(self, dialect):
        return [
            f"^bb0({listed(f'{each}: {each.type}' for each in self.arguments)}):",
            *indent([*self.lines, f"{dialect}.yield {operands(self.results)}"]),
        ]


def empty(graph, element, sizes):
    """Returns a `tensor.empty`. A size is a literal or a value."""
    shape = [0 if is_value(size) else int(size) for size in sizes]
    blank = Tensor("", element, np.broadcast_to(0, shape), [*map(is_value, sizes)])
    blank.name = graph.define(f"tensor.empty({listed(filter(is_value, sizes))}) : {blank.type}")
    return blank


def sizes_of(graph, a):
    return [graph.dim(a, dim) for dim in range(len(a.shape))]


def argument_like(graph, a, element=None):
    b = graph.argument(a.shape, element)
    b.dynamic = list(a.dynamic)
    return b


def each_element(graph, a, build):
    """Adds a generic of what `build` makes of a block and an element of `a`."""
    body, rank = Region(graph.context, [a.element]), len(a.shape)
    body.results = [build(body, body.arguments[0])]
    [cells], element = body(a.array), body.results[0].element
    init = empty(graph, element, sizes_of(graph, a))
    body.arguments.append(body.fresh(element))
    result = Tensor(graph.context.name(), element, cells, a.dynamic)
    maps = listed([affine_map(rank, [{loop: 1} for loop in range(rank)])] * 2)
    kinds = listed(['"parallel"'] * rank)
    graph.lines += [
        f"{result} = linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}",
        f"    ins({operands([a])}) outs({operands([init])}) {{",
        *body.spell("linalg"),
        f"}} -> {result.type}",
    ]
    return result


def converted(graph, a, element):
    if a.element == element:
        return a
    return each_element(graph, a, lambda body, x: convert(body, x, element))


def of_any_type(graph, a):
    """Returns `a` or a conversion of it, perhaps to a type that no argument can have."""
    if a.element != "index" and not graph.choices.one_in(4):
        return a
    return converted(
        graph, a, graph.choices.pick([e for e in graph.context.elements if e != "index"])
    )


def add_results(graph, results):
    """Puts the results of an op in the pool, as types that can be returned. Returns one of them."""
    results = [
        each
        if each.element in STORED
        else converted(graph, each, "f32" if each.element in FLOATS else "i64")
        for each in graph.choices.shuffled(results)
    ]
    graph.pool += results[:-1]
    graph.returned += [each for each in results if graph.choices.one_in(2)]
    return results[-1]


def spell_op(graph, results, head, region, tail=""):
    dialect = head.partition(".")[0]
    graph.lines += [f"{listed(results)} = {head} {{", *region.spell(dialect), "}" + tail]


def spell_tm_op(graph, results, head, ins, outs, region):
    head += f" ins({operands(ins)})" * bool(ins) + f" outs({operands(outs)})"
    spell_op(graph, results, f"tm_tensor.{head}", region, f" -> {types(results)}")


def pick_combiner(choices, element):
    """Returns the name of an associative op. A sum of floats needs `whole_terms` to be one."""
    if element not in FLOATS:
        return choices.pick([name for name in BINARY if name != "subi"] + ["addi"] * 3)
    return choices.pick(["addf"] * 6 * (element in ("f32", "f64")) + EXTREMA)


def whole_terms(graph, a, count):
    """Returns whole numbers, of which `count` have an exact sum in any order."""
    most = min(99, 2**23 // max(count, 1))

    def build(body, x):
        return body.apply("math.roundeven", np.rint, clamp(body, x, -most, most))

    return each_element(graph, a, build)


def combined(region, name, a, b):
    return arith(region, name, *region.choices.shuffled([a, b]))


def pick_dimension(graph, a):
    """Returns a dimension, and more often the longest."""
    dims = range(len(a.shape))
    return graph.choices.pick([max(dims, key=a.shape.__getitem__), *dims])


def without(items, dim):
    return [*items[:dim], *items[dim + 1 :]]
