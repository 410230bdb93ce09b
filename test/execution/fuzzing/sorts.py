"""Adds `tospirv.sort`, `tospirv.top_k` and their `tm_tensor` forms. The reference is `lexsort`."""

import dataclasses

import numpy as np

from basics import arith, compare
from block import listed, types
from cells import forget, is_inexact, make_cells
from elements import FLOATS, signed
from regions import (
    Region,
    add_results,
    argument_like,
    converted,
    of_any_type,
    pick_dimension,
    spell_op,
    spell_tm_op,
)
from shapes import cast
from slices import Slicing, Window, extract_slice
from tensors import Tensor, is_value


@dataclasses.dataclass
class Key:
    """An input that the comparator looks at, and how."""

    number: int
    predicate: str
    orders_nan: bool = False

    @staticmethod
    def random(choices, inputs, number):
        is_float = inputs[number].element in FLOATS
        predicate = choices.pick("o" if is_float else "su") + choices.pick(["lt", "gt", "le", "ge"])
        return Key(number, predicate, is_float and not choices.one_in(4))

    @property
    def descends(self):
        return self.predicate[1] == "g"

    def build(self, block, first, second):
        a, b = first[self.number], second[self.number]
        goes_first = compare(block, self.predicate, a, b)
        if not self.orders_nan:
            return goes_first
        greater = a if self.descends else b
        return arith(block, "ori", goes_first, compare(block, "uno", greater, greater))

    def rank(self, inputs):
        """Returns integers in the same order as the keys, and which keys have no known place."""
        a = inputs[self.number]
        values, is_unknown = a.array["value"], is_inexact(a.array)
        if a.element in FLOATS and not self.orders_nan:
            is_unknown = is_unknown | np.isnan(values)
        values = signed(values, a.element) if self.predicate[0] == "s" else values
        ranks = np.unique(values, return_inverse=True)[1].reshape(a.shape)
        return -ranks if self.descends else ranks, is_unknown


def build_comparator(context, inputs, keys):
    """A later key decides where those before it are tied."""
    block = Region(context, [each.element for each in inputs] * 2)
    first, second = block.arguments[: len(inputs)], block.arguments[len(inputs) :]
    goes_first = keys[-1].build(block, first, second)
    for key in keys[-2::-1]:
        wins, loses = key.build(block, first, second), key.build(block, second, first)
        goes_first = block.select(compare(block, "eq", wins, loses), goes_first, wins)
    block.results = [goes_first]
    return block


def sorted_tensors(graph, inputs, keys, dim, count, dynamic):
    ranks, unknown = zip(*(key.rank(inputs) for key in keys))
    order = np.lexsort(ranks[::-1], dim).take(range(count), dim)
    is_unknown = np.broadcast_to(np.any(unknown, 0).any(dim, keepdims=True), order.shape)
    arrays = (forget(np.take_along_axis(each.array, order, dim), is_unknown) for each in inputs)
    return [Tensor(graph.context.name(), a.element, x, dynamic) for a, x in zip(inputs, arrays)]


def tm_comparator(graph, inputs):
    """torch-mlir writes one comparison, and it means PyTorch's order."""
    key, elements = Key.random(graph.choices, inputs, 0), [each.element for each in inputs]
    block = Region(graph.context, [element for element in elements for _ in range(2)])
    block.results = [compare(block, key.predicate, *block.arguments[:2])]
    if elements[0] == "i1":
        key.predicate = "u" + key.predicate[1:]
    return block, dataclasses.replace(key, orders_nan=True)


def pick_count(graph, length):
    counts = [1, 2, 0, 3, 8, 33, 50, length // 2, length]
    return graph.choices.pick([count for count in counts if count <= length])


def tm_top_k(graph, a, dim):
    """The entries in `outs` compete too, and of tied values the lower index wins."""
    count = pick_count(graph, a.shape[dim])
    best = converted(graph, graph.argument([*a.shape[:dim], count, *a.shape[dim + 1 :]]), a.element)
    outs, ins = [best, argument_like(graph, best, "i32")], [a]
    places = make_cells("i32", np.indices(a.shape)[dim])
    if graph.choices.one_in(2):
        ins.append(argument_like(graph, a, "i32"))
        places = ins[1].array
    entries = [
        dataclasses.replace(out, array=np.concatenate([out.array, cells], dim))
        for out, cells in zip(outs, [a.array, places])
    ]
    block, key = tm_comparator(graph, [a])
    results = sorted_tensors(graph, entries, [key, Key(1, "slt")], dim, count, best.dynamic)
    spell_tm_op(graph, results, f"topk dimension({dim})", ins, outs, block)
    return results


def random_strategy(choices):
    if not choices.one_in(5):
        return ""
    fields = f"tile = {choices.pick([2, 3, 4, 8])}, invocations = {choices.pick([1, 4, 16])}"
    return (
        f" {{tospirv.strategy = #tospirv.sorting<{fields}{', staged = true' * choices.below(2)}>}}"
    )


def cut_rows(graph, results, dim):
    """Takes the same slice of all results, which makes a sort a top-k."""
    a = results[0]
    count = max(pick_count(graph, a.shape[dim]), 1)
    start = graph.choices.below(min(a.shape[dim] - count, 2) + 1)
    windows = [
        Window(slice(None), "0", graph.dim(a, n), "1", size, False)
        for n, size in enumerate(a.shape)
    ]
    spelled = graph.index(start), graph.index(count), "1"
    windows[dim] = Window(slice(start, start + count), *spelled, count, False)
    return [extract_slice(graph, each, Slicing(windows)) for each in results]


def sort(graph, a):
    choices, a = graph.choices, of_any_type(graph, a)
    dim, form = (
        pick_dimension(graph, a),
        choices.pick(["sort", "top_k"] * 2 + ["tm_sort", "tm_top_k"]),
    )
    if form == "tm_top_k":
        return add_results(graph, tm_top_k(graph, a, dim))
    inputs = [a, *(of_any_type(graph, argument_like(graph, a)) for _ in choices.repeat(3, 2))]
    count, dynamic = a.shape[dim], list(a.dynamic)
    if form == "tm_sort":
        block, key = tm_comparator(graph, inputs)
        results = sorted_tensors(graph, inputs, [key], dim, count, dynamic)
        spell_tm_op(graph, results, f"sort dimension({dim})", [], inputs, block)
    else:
        inputs = choices.shuffled(inputs)
        if choices.one_in(6):
            inputs[-1] = cast(graph, inputs[-1])
            inputs = [cast(graph, each, inputs[-1].dynamic) for each in inputs]
            dynamic = list(inputs[0].dynamic)
        numbers = choices.shuffled(range(len(inputs)))[: choices.pick([1, 1, 2])]
        keys = [Key.random(choices, inputs, number) for number in numbers]
        head = f"{listed(inputs)} dimension = {dim}{random_strategy(choices)} : {types(inputs)}"
        if form == "top_k":
            count = pick_count(graph, count)
            spelled = graph.index(count)
            dynamic[dim] = is_value(spelled) and not choices.one_in(3)
            head = f"{spelled if is_value(spelled) else graph.scalar(count, 'index')} of {head}"
        results = sorted_tensors(graph, inputs, keys, dim, count, dynamic)
        head += f" -> {types(results)}" * (form == "top_k")
        block = build_comparator(graph.context, inputs, keys)
        spell_op(graph, results, f"tospirv.{form} {head}", block)
    if results[0].array.size and choices.one_in(4):
        results = cut_rows(graph, results, dim)
    return add_results(graph, results)
