"""Random graphs of Linalg and tensor ops, with random maps, sizes and strategies."""

import dataclasses
import itertools
import math

import numpy as np

from program import Program, indent, to_stored
from scalars import BINARY, EXTREMA, FLOATS, STORED, Block, random_array, signed, wrap

SIZES = [2, 3, 1, 4, 5, 7, 8, 9, 13, 15, 16, 17, 31, 32, 33, 36, 63, 64, 65, 67, 127, 130, 0]
# Around where reductions are split, and where a driver cuts loops short.
LONG_SIZES = [1021, 8192, 8209, 33001, 70001]
MAX_ELEMENTS, MAX_ITERATIONS = 6000, 150_000


@dataclasses.dataclass
class Tensor:
    name: str
    element: str
    array: np.ndarray
    dynamic: list
    bound: int = 0

    def __str__(self):
        return self.name

    @property
    def shape(self):
        return self.array.shape

    @property
    def type(self):
        sizes = ("?" if hidden else size for size, hidden in zip(self.shape, self.dynamic))
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{self.element}>"


def operands(tensors):
    return f"{', '.join(map(str, tensors))} : {', '.join(each.type for each in tensors)}"


def affine_map(count, dims):
    exprs = (" + ".join(f"d{loop} * {n}" for loop, n in dim.items()) for dim in dims)
    names = ", ".join(f"d{loop}" for loop in range(count))
    return f"affine_map<({names}) -> ({', '.join(exprs).replace(' * 1', '')})>"


def as_attribute(strategy):
    return f" attrs = {{tospirv.strategy = #tospirv.strategy<{strategy}>}}"


def to_slices(windows):
    return tuple(slice(start, start + count * step, step) for start, count, step in windows)


class Graph:
    def __init__(self, choices, elements):
        self.choices, self.elements = choices, elements
        self.stored = [element for element in STORED if element in elements]
        self.numbers, self.lines = itertools.count(), []
        self.arguments, self.pool = [], []
        self.has_dynamic_sizes = choices.one_in(2)

    def name(self):
        return f"%t{next(self.numbers)}"

    def define(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def hide(self):
        return self.has_dynamic_sizes and self.choices.one_in(2)

    def size(self, room):
        return self.choices.pick([size for size in SIZES if size <= max(room, 1)])

    def argument(self, shape, element=None, bound=9):
        element = element or self.choices.pick(self.stored)
        array = random_array(self.choices, tuple(shape), element, bound)
        self.arguments.append(Tensor(self.name(), element, array, [self.hide() for _ in shape], 9))
        return self.arguments[-1]

    def new_shape(self):
        if self.choices.one_in(16):
            return self.choices.shuffled([self.choices.pick(LONG_SIZES), self.size(2)])
        shape = []
        for _ in range(self.choices.pick([1, 2, 2, 2, 3, 3, 4, 0])):
            shape.append(self.size(MAX_ELEMENTS // max(math.prod(shape), 1)))
        return self.choices.shuffled(shape)

    def hidden_index(self, number):
        """Returns an index that the compiler cannot see."""
        self.arguments.append(Tensor(self.name(), "i32", wrap(number, "i32"), []))
        scalar = self.define(f"tensor.extract {self.arguments[-1]}[] : tensor<i32>")
        return self.define(f"arith.index_cast {scalar} : i32 to index")

    def index(self, number):
        return self.hidden_index(number) if self.hide() else str(number)

    def dim(self, tensor, dim):
        if not tensor.dynamic[dim]:
            return str(tensor.shape[dim])
        position = self.define(f"arith.constant {dim} : index")
        return self.define(f"tensor.dim {tensor}, {position} : {tensor.type}")

    def derive(self, source, array, dynamic, text, bound=0):
        result = Tensor(self.name(), source.element, array, dynamic, max(source.bound, bound))
        self.lines.append(f"{result} = {text}{result.type}")
        return result

    # Tensor ops

    def window(self, size):
        """Returns the start, count and stride of a slice."""
        start, stride = self.choices.below(min(size, 5) or 1), self.choices.pick([1, 1, 2, 3])
        count = max(-(-(size - start) // stride) - self.choices.below(2), min(size, 1))
        return start, count, stride

    def slicing(self, shape):
        windows = [self.window(size) for size in shape]
        starts, counts, strides = ([self.index(w[part]) for w in windows] for part in range(3))
        text = " ".join(f"[{', '.join(part)}]" for part in (starts, counts, strides))
        return text, to_slices(windows), [count.startswith("%") for count in counts]

    def extract_slice(self, a):
        text, where, dynamic = self.slicing(a.shape)
        return self.derive(
            a, a.array[where], dynamic, f"tensor.extract_slice {a}{text} : {a.type} to "
        )

    def insert_slice(self, a):
        text, where, dynamic = self.slicing(a.shape)
        part, array = self.argument(a.array[where].shape, a.element), a.array.copy()
        part.dynamic, array[where] = dynamic, part.array
        text = f"tensor.insert_slice {part} into {a}{text} : {part.type} into "
        return self.derive(a, array, a.dynamic, text, part.bound)

    def scalar(self, number, element):
        return self.define(f"arith.constant {number}{'.0' * (element in FLOATS)} : {element}")

    def pad(self, a):
        widths = [[self.choices.pick([0, 1, 0, 3]) for _ in range(2)] for _ in a.shape]
        low, high = ([self.index(pair[side]) for pair in widths] for side in range(2))
        dynamic = [was or "%" in x + y for was, x, y in zip(a.dynamic, low, high)]
        indices = ", ".join(f"%i{dim}: index" for dim in range(len(a.shape)))
        text = f"tensor.pad {a} low[{', '.join(low)}] high[{', '.join(high)}] {{ ^bb0({indices}): "
        text += f"tensor.yield {self.scalar(1, a.element)} : {a.element} }} : {a.type} to "
        return self.derive(a, np.pad(a.array, widths, constant_values=1), dynamic, text, 1)

    def concat(self, a):
        dim, shape = self.choices.below(len(a.shape)), list(a.shape)
        shape[dim] = self.size(9)
        b = a if self.choices.one_in(3) else self.argument(shape, a.element)
        b.dynamic = list(a.dynamic)
        parts = self.choices.shuffled([a, b])
        text = (
            f"tensor.concat dim({dim}) {parts[0]}, {parts[1]} : ({parts[0].type}, {parts[1].type})"
        )
        array = np.concatenate([part.array for part in parts], dim)
        return self.derive(a, array, a.dynamic, f"{text} -> ", b.bound)

    def reshape(self, a):
        dim, shape, dynamic = self.choices.below(len(a.shape)), list(a.shape), list(a.dynamic)
        collapses = dim + 1 < len(shape) and not self.choices.one_in(2)
        count = len(shape) - collapses
        groups = [[n + (n > dim)] if n != dim else [n, n + 1] for n in range(count)]
        if collapses:
            shape[dim : dim + 2] = [shape[dim] * shape[dim + 1]]
            dynamic[dim : dim + 2] = [dynamic[dim] or dynamic[dim + 1]]
            text = f"tensor.collapse_shape {a} {groups} : {a.type} into "
        else:
            factor = self.choices.pick([n for n in (1, 2, 3, 4, 8) if shape[dim] % n == 0])
            sizes = [self.dim(a, n) for n in range(count)]
            outer = shape[dim] // factor
            sizes[dim : dim + 1] = [self.hidden_index(outer) if dynamic[dim] else outer, factor]
            shape[dim : dim + 1], dynamic[dim + 1 : dim + 1] = [outer, factor], [False]
            text = f"tensor.expand_shape {a} {groups} output_shape [{', '.join(map(str, sizes))}]"
            text += f" : {a.type} into "
        return self.derive(a, a.array.reshape(shape), dynamic, text)

    # Linalg

    def find_operand(self, sizes, needed):
        """Returns a tensor, and for each dimension its loops with their factors."""
        if not needed and not self.choices.one_in(3):
            for tensor in self.pool[-1 - self.choices.below(len(self.pool)) :]:
                free, dims = self.choices.shuffled(range(len(sizes))), []
                for size in tensor.shape:
                    loop = next((loop for loop in free if sizes[loop] == size), None)
                    free, dims = [other for other in free if other != loop], [*dims, {loop: 1}]
                if {None: 1} not in dims:
                    return tensor, dims
        loops = [loop for loop in range(len(sizes)) if loop in needed or self.choices.one_in(2)]
        dims = [{loop: 1} for loop in self.choices.shuffled(loops)]
        if len(dims) > 1 and not needed and 0 not in sizes and self.choices.one_in(2):
            dims[-2:] = [{[*dims[-2]][0]: self.choices.pick([1, 2])} | dims[-1]]
        shape = [1 + sum((sizes[loop] - 1) * n for loop, n in dim.items()) for dim in dims]
        return self.argument(shape), dims

    def strategy(self, parallel, count, may_share):
        if not self.choices.one_in(4):
            return ""
        tile = [self.choices.pick([1, 1, 2, 3, 4]) for _ in range(count)]
        while math.prod(tile) > 12:
            tile[tile.index(max(tile))] = 1
        loops, cut = self.choices.shuffled(parallel), self.choices.below(len(parallel) + 1)
        groups = [group for group in (loops[:cut], loops[cut : cut + 1]) if group]
        axes = [
            f"<loops = {each}, invocations = {self.choices.pick([1, 3, 4])}>" for each in groups
        ]
        text = f"tile = {tile}" + f" axes = [{', '.join(axes)}]" * bool(axes)
        text += f" reducers = {self.choices.pick([1, 2, 8])}" * may_share
        return as_attribute(text)

    def initial(self, element, shape, loop_sizes):
        if self.choices.one_in(3):
            return self.argument(shape, element)
        sizes = [size() for size in loop_sizes]
        dynamic = [size.startswith("%") for size in sizes]
        blank = Tensor("", element, wrap(np.ones(shape), element), dynamic, 1)
        hidden = ", ".join(size for size in sizes if size.startswith("%"))
        empty = self.define(f"tensor.empty({hidden}) : {blank.type}")
        one = self.scalar(1, element)
        text = f"linalg.fill ins({one} : {element}) outs({empty} : {blank.type})"
        return self.derive(blank, blank.array, dynamic, f"{text} -> ")

    def gather(self, body):
        table = self.choices.pick(self.pool)
        if table.array.size == 0:
            return
        indices = [body.index_below(size) for size in table.shape]
        text = f"tensor.extract {table}[{', '.join(map(str, indices))}] : {table.type}"

        def compute(*at):
            return table.array[tuple(each.astype(int) for each in at)]

        body.pool.append(body.emit(text, table.element, None, compute, *indices, bound=table.bound))

    def fold(self, body, element, length):
        """Adds a reduction's last lines, which make %next0... of %out0...

        Returns the results' elements, the term, a function from its rows and the initial values
        to the results, their bound, and whether the order is free.
        """
        is_float, pick = element in FLOATS, self.choices.pick
        kind = pick(["combine", "combine", "combine", "search", "ordered"])
        if kind == "search":
            term, here = body.get(element), body.get("i32")
            read = (lambda x: x) if is_float else (lambda x: signed(x, element))
            update = pick(["select %wins,", "maximumf" if is_float else "maxsi"])
            body.lines += [
                f"%wins = arith.{'cmpf o' if is_float else 'cmpi s'}gt, {term}, %out0 : {element}",
                f"%next0 = arith.{update} {term}, %out0 : {element}",
                f"%next1 = arith.select %wins, {here}, %out1 : i32",
            ]

            def search(rows, starts):
                joined = [np.hstack([start[:, None], row]) for start, row in zip(starts, rows)]
                winner = read(joined[0]).argmax(1)
                return [each[np.arange(len(each)), winner] for each in joined]

            return [term, here], search, term.bound, False
        if kind == "ordered" and not is_float and element != "i1":
            term, three = body.get(element), body.constant(3, element)
            body.lines += [
                f"%scaled = arith.muli %out0, {three} : {element}",
                f"%next0 = arith.addi %scaled, {term} : {element}",
            ]

            def polynomial(rows, starts):
                powers = np.cumprod(np.array([1] + [3] * length, np.uint64))[::-1]
                return [(np.hstack([starts[0][:, None], rows[0]]) * powers).sum(1)]

            return [term], polynomial, 0, False
        room = (FLOATS.get(element, 0) - 9) // max(length, 1)
        table = ({"addf": np.add} if room else {}) | EXTREMA if is_float else BINARY
        name = pick([each for each in table if each != "subi"] + [*table][:1] * 4)
        term = body.get(element, bound=room if name == "addf" else 2**40)
        body.lines.append(f"%next0 = arith.{name} %out0, {term} : {element}")

        def combine(rows, starts):
            joined = np.hstack([starts[0][:, None], rows[0]])
            return [table[name].reduce(signed(joined, element) if "si" in name else joined, 1)]

        bound = term.bound * length + 9 if name == "addf" else term.bound
        return [term], combine, bound, (name, element) != ("addf", "f16")

    def pick_loops(self, a):
        """Returns the loops' sizes, the inputs with their dimensions, and the parallel loops."""
        choices = self.choices
        order = choices.shuffled(range(len(a.shape)))
        sizes = [a.shape[dim] for dim in order]
        inputs = [(a, [{order.index(dim): 1} for dim in range(len(order))])]
        for _ in choices.repeat(1, min(2, 5 - len(sizes))):
            sizes.append(self.size(MAX_ITERATIONS // max(math.prod(sizes), 1)))
        if extra := range(len(order), len(sizes)):
            inputs.append(self.find_operand(sizes, extra))
        inputs += [self.find_operand(sizes, ()) for _ in choices.repeat(1, 2)]
        parallel = choices.shuffled(range(len(sizes)))
        if parallel and choices.one_in(2):
            del parallel[choices.below(len(parallel)) :]
        while math.prod(sizes[loop] for loop in parallel) > MAX_ITERATIONS // 2:
            parallel.pop()
        return sizes, inputs, parallel

    def start_body(self, sizes, inputs, order):
        """Returns a body that uses all inputs, and their values with the loops in `order`."""
        choices, count = self.choices, math.prod(sizes)
        grid = np.indices([sizes[loop] for loop in order]).reshape(len(sizes), count)
        loops = dict(zip(order, grid))
        body, env = Block(choices, self.elements, self.numbers), {"count": count}
        for tensor, dims in inputs:
            body.pool.append(value := body.fresh(tensor.element, None, tensor.bound))
            at = tuple(sum(loops[loop] * n for loop, n in dim.items()) for dim in dims)
            env[value] = np.broadcast_to(tensor.array[at], count)
        if sizes and choices.one_in(4):
            loop = choices.below(len(sizes))
            index = body.emit(f"linalg.index {loop} : index", "index", None, lambda: loops[loop])
            body.pool.append(body.cast("index_cast", index, "i32"))
        if choices.one_in(8):
            self.gather(body)
        for value in body.pool[:-1]:
            last = body.pool[-1]
            other = body.convert(value, last.element)
            if last.element in FLOATS:
                bound = max(last.bound, other.bound)
                body.pool.append(body.apply("arith.maximumf", np.maximum, last, other, bound=bound))
            else:
                body.pool.append(body.arith("addi", last, other))
        body.grow(1)
        return body, env

    def generic(self, a):
        sizes, inputs, parallel = self.pick_loops(a)
        reduced = [loop for loop in range(len(sizes)) if loop not in parallel]
        shape, length = [sizes[loop] for loop in parallel], math.prod(sizes[n] for n in reduced)
        body, env = self.start_body(sizes, inputs, parallel + reduced)
        element = body.pool[-1].element
        if element not in STORED or self.choices.one_in(4):
            element = self.choices.pick(self.stored)
        if reduced:
            terms, fold, bound, may_share = self.fold(body, element, length)
            yielded = [f"%next{n}" for n in range(len(terms))]
        else:
            terms = [body.convert(body.pool[-1], element)]
            terms += [body.get(self.choices.pick(self.stored)) for _ in self.choices.repeat(1, 1)]
            yielded, bound, may_share = list(map(str, terms)), 0, False

        def size_of(loop):
            tensor, dims = next(each for each in inputs if {loop: 1} in each[1])
            return lambda: self.dim(tensor, dims.index({loop: 1}))

        inits = [self.initial(term.element, shape, map(size_of, parallel)) for term in terms]
        body.run(env)
        arrays = [env[term].reshape(math.prod(shape), length) for term in terms]
        if reduced:
            arrays = fold(arrays, [init.array.ravel() for init in inits])
        results = []
        for array, init, term in zip(arrays, inits, terms):
            array, most = wrap(array, init.element).reshape(shape), max(bound, term.bound, 9)
            results.append(Tensor(self.name(), init.element, array, init.dynamic, most))

        maps = [dims for _, dims in inputs] + [[{loop: 1} for loop in parallel]] * len(inits)
        kinds = ('"reduction"' if loop in reduced else '"parallel"' for loop in range(len(sizes)))
        declared = [f"{value}: {value.type}" for value in body.pool[: len(inputs)]]
        declared += [f"%out{n}: {init.element}" for n, init in enumerate(inits)]
        self.lines += [
            f"{', '.join(map(str, results))} = linalg.generic {{",
            f"    indexing_maps = [{', '.join(affine_map(len(sizes), dims) for dims in maps)}],",
            f"    iterator_types = [{', '.join(kinds)}]}}",
            f"    ins({operands([tensor for tensor, _ in inputs])}) outs({operands(inits)})"
            f"{self.strategy(parallel, len(sizes), may_share)} {{",
            f"^bb0({', '.join(declared)}):",
            *indent(body.lines),
            f"  linalg.yield {', '.join(yielded)} : {', '.join(term.element for term in terms)}",
            f"}} -> ({', '.join(result.type for result in results)})",
        ]
        self.pool += results[:-1]
        return results[-1]

    def multiply_add(self, maps, ins, out, element, strategy):
        """Returns a generic's text, without its results. Loop 2 is reduced."""
        count = len({loop for loops in maps for loop in loops})
        spelled = ", ".join(affine_map(count, [{loop: 1} for loop in loops]) for loops in maps)
        kinds = ", ".join(['"parallel"', '"parallel"', '"reduction"'][:count])
        return (
            f"linalg.generic {{indexing_maps = [{spelled}], iterator_types = [{kinds}]}}\n"
            f"      ins({ins}) outs({out}){strategy} {{\n"
            f"  ^bb0(%left: {element}, %right: {element}, %sum: {element}):\n"
            f"    %term = arith.muli %left, %right : {element}\n"
            f"    %next = arith.addi %sum, %term : {element}\n"
            f"    linalg.yield %next : {element}\n  }}"
        )

    def staged_product(self, a):
        """Multiplies matrices through workgroup memory."""
        pick, (rows, depth) = self.choices.pick, a.shape
        b = self.argument([depth, self.size(MAX_ITERATIONS // a.array.size)], a.element)
        start = self.argument([rows, b.shape[1]], a.element)
        axes = (f"<loops = [{loop}], invocations = {pick([2, 3, 8])}>" for loop in range(2))
        text = f"tile = {[pick([1, 2, 3]), pick([1, 2, 3]), pick([1, 4, 6])]}"
        text += f" axes = [{', '.join(self.choices.shuffled(axes))}] staging = {pick([1, 2])}"
        maps, out = [[0, 2], [2, 1], [0, 1]], operands([start])
        text = self.multiply_add(maps, operands([a, b]), out, a.element, as_attribute(text))
        array = wrap(start.array + a.array @ b.array, a.element)
        return self.derive(start, array, start.dynamic, f"{text} -> ")

    def in_place(self, a):
        """Adds an outer product to a memref, so that an element stored twice is wrong."""
        factors = [self.argument([size], a.element) for size in a.shape]
        ins = " : ".join(map(", ".join, zip(*map(self.to_memref, factors))))
        out, strategy = " : ".join(self.to_memref(a)), self.strategy([0, 1], 2, False)
        self.lines.append(self.multiply_add([[0], [1], [0, 1]], ins, out, a.element, strategy))
        array = wrap(a.array + np.outer(*(factor.array for factor in factors)), a.element)
        return self.derive(a, array, a.dynamic, f"bufferization.to_tensor {out} to ")

    def to_memref(self, a):
        """Returns a writable copy, and its type."""
        memref = a.type.replace("tensor", "memref")
        buffer = self.define(f"bufferization.to_buffer {a} : {a.type} to {memref}")
        return self.define(f"bufferization.clone {buffer} : {memref} to {memref}"), memref

    def through_views(self, a):
        """Copies a view of one memref to a view of another."""
        windows = [self.window(size) for size in a.shape]
        array = a.array.copy()
        strides = ", ".join("?" * len(a.shape))
        view = f"memref<{'?x' * len(a.shape)}{a.element}, strided<[{strides}], offset: ?>>"
        sides = []
        for side in (windows, [(0, count, 1) for _, count, _ in windows]):
            parts = (", ".join(self.hidden_index(w[part]) for w in side) for part in range(3))
            buffer, memref = self.to_memref(a)
            text = f"memref.subview {buffer}[{'] ['.join(parts)}] : {memref} to {view}"
            sides.append((buffer, self.define(text), to_slices(side)))
        (_, source, read), (buffer, target, written) = self.choices.shuffled(sides)
        self.lines.append(f"linalg.copy ins({source} : {view}) outs({target} : {view})")
        array[written] = a.array[read]
        return self.derive(a, array, a.dynamic, f"bufferization.to_tensor {buffer} : {memref} to ")

    # The host

    def host_loop(self, a):
        """Swaps two tensors and changes one, as often as the device says."""
        if a.element in FLOATS:
            return self.generic(a)
        b, trips = self.argument(a.shape, a.element), self.choices.below(4)
        b.dynamic, name = a.dynamic, self.choices.pick(["addi", "xori", "muli"])
        zero, one = (self.scalar(number, "index") for number in (0, 1))
        end, x, y = self.hidden_index(trips), a.array, b.array
        for _ in range(trips):
            x, y = wrap(BINARY[name](x, y), a.element), x
        results = [Tensor(self.name(), a.element, array, a.dynamic) for array in (y, x)]
        self.lines += [
            f"{results[1]}, {results[0]} = scf.for %i = {zero} to {end} step {one}",
            f"    iter_args(%x = {a}, %y = {b}) -> ({a.type}, {a.type}) {{",
            f"  %z = arith.{name} %x, %y : {a.type}",
            f"  scf.yield %z, %x : {a.type}, {a.type}",
            "}",
        ]
        self.pool.append(results[0])
        return results[1]

    def random_op(self):
        a = self.choices.pick(self.pool[::-1] if self.choices.one_in(3) else self.pool[-1:])
        moves = [self.extract_slice, self.reshape, self.pad, self.concat, self.insert_slice]
        moves.append(self.through_views)
        may_move = a.shape and len(a.shape) < 5 and 0 < a.array.size < MAX_ITERATIONS // 2
        kinds = [self.generic] * 8 + [self.host_loop] + moves * bool(may_move)
        if len(a.shape) == 2 and a.element not in FLOATS and 0 < a.array.size <= MAX_ELEMENTS:
            kinds += [self.staged_product, self.in_place] * 2
        return self.choices.pick(kinds)(a)


def generate(choices, elements):
    graph = Graph(choices, elements)
    graph.pool.append(graph.argument(graph.new_shape()))
    graph.pool.append(graph.random_op())
    for _ in choices.repeat(2, 5):
        graph.pool.append(graph.random_op())
    results = [graph.pool[-1], *(choices.pick(graph.pool) for _ in choices.repeat(1, 2))]
    return Program.build(
        choices,
        [f"{tensor}: {tensor.type}" for tensor in graph.arguments],
        [tensor.type for tensor in results],
        [*graph.lines, f"return {operands(results)}"],
        [to_stored(tensor.array, tensor.element) for tensor in graph.arguments],
        [to_stored(tensor.array, tensor.element) for tensor in results],
    )
