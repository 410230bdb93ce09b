"""Random graphs of Linalg and tensor ops, with random maps, sizes and strategies."""

import host
import products
import shapes
import slices
from attention import attention
from elements import FLOATS
from generics import generic
from program import Array, Program
from scans import scan
from scatters import scatter
from sorts import sort
from tensors import MAX_ELEMENTS, MAX_ITERATIONS, Graph, operands
from updates import updates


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


def own_op(graph):
    """Adds one of the compiler's own ops, or updates that it can make in place."""
    a = graph.choices.pick(graph.pool[::-1] if graph.choices.one_in(3) else graph.pool[-1:])
    if not 0 < len(a.shape) < 5 or a.array.size > MAX_ITERATIONS:
        return attention(graph, a)
    ops = [scan, sort] * 2 + [attention]
    if a.array.size and a.element != "index":
        ops += [scatter] * 2 + [updates] * 3
    return graph.choices.pick(ops)(graph, a)


def finish(graph):
    choices = graph.choices
    results = [graph.pool[-1], *(choices.pick(graph.pool) for _ in choices.repeat(1, 2))]
    results += graph.returned
    lines = [*graph.lines, f"return {operands(results)}"]
    expected = [Array(tensor.element, tensor.array) for tensor in results]
    program = Program.build(graph.context, graph.arguments, results, lines, expected)
    program.text += "".join(f"{line}\n" for line in graph.globals.values())
    program.contents = graph.contents
    return program


def generate(context):
    graph = Graph(context)
    graph.pool.append(graph.argument(graph.new_shape()))
    graph.pool.append(random_op(graph))
    for _ in context.choices.repeat(2, 5):
        graph.pool.append(random_op(graph))
    return finish(graph)


def generate_with_own_ops(context):
    graph, choices = Graph(context), context.choices
    graph.pool.append(graph.argument(graph.new_shape(rarity_of_long=5)))
    for _ in choices.repeat(1, 2):
        graph.pool.append(random_op(graph))
    graph.pool.append(own_op(graph))
    for _ in choices.repeat(2, 3):
        graph.pool.append(choices.pick([random_op, random_op, own_op])(graph))
    for each in graph.arguments:
        each.is_writable |= each.array.size > 1 and choices.one_in(6)
    program = finish(graph)
    for argument, each in zip(graph.arguments, program.inputs):
        each.is_given_up = argument.is_writable and not choices.one_in(3)
    return program
