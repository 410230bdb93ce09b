"""Random graphs of Linalg and tensor ops, with random maps, sizes and strategies."""

import host
import products
import shapes
import slices
from elements import FLOATS
from generics import generic
from program import Array, Program
from tensors import MAX_ELEMENTS, MAX_ITERATIONS, Graph, operands


def random_op(graph):
    choices = graph.choices
    a = choices.pick(graph.pool[::-1] if choices.one_in(3) else graph.pool[-1:])
    is_small, is_integer = 0 < a.array.size <= MAX_ELEMENTS, a.element not in [*FLOATS, "index"]
    ops = [generic] * 10
    if 0 < len(a.shape) < 5 and 0 < a.array.size < MAX_ITERATIONS // 2:
        slicing = [slices.extract_slice] * 2 + [slices.insert_slice, slices.through_views]
        ops += slicing * (2 if graph.context.has_unit_sizes else 1)
        ops += [shapes.reshape, shapes.pad, shapes.concat, shapes.cast]
    if is_small:
        ops += [host.set_element] + [host.whole_tensor_ops] * 2 * (a.element != "index")
    if is_integer:
        ops.append(host.swapping_loop)
    if is_integer and is_small and len(a.shape) == 2:
        ops += [products.staged_product, products.in_place] * 3
    return choices.pick(ops)(graph, a)


def generate(context):
    graph, choices = Graph(context), context.choices
    graph.pool.append(graph.argument(graph.new_shape()))
    graph.pool.append(random_op(graph))
    for _ in choices.repeat(2, 5):
        graph.pool.append(random_op(graph))
    results = [graph.pool[-1], *(choices.pick(graph.pool) for _ in choices.repeat(1, 2))]
    lines = [*graph.lines, f"return {operands(results)}"]
    expected = [Array(tensor.element, tensor.array) for tensor in results]
    return Program.build(context, graph.arguments, results, lines, expected)
