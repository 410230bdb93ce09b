"""Random kernels that mix ops, types, vector shapes, memory and control flow."""

import functools
import math

import numpy as np

from program import Program, indent, to_stored
from scalars import BINARY, FLOATS, STORED, Block, random_array, signed, type_name, width, wrap

SHAPES = [None, None, (4,), (2,), (3,), (5,), (1,), (), (2, 2), (2, 3), (8,), (3, 1), (2, 1, 2)]
INTEGER_KINDS = {"add": "addi", "mul": "muli", "and": "andi", "or": "ori", "xor": "xori"}
INTEGER_KINDS |= {name: name for name in ("maxsi", "minsi", "maxui", "minui")}
FLOAT_KINDS = {"add": np.add, "maximumf": np.maximum, "minnumf": np.minimum}
MAX_DEPTH = 2


def where(condition, a, b):
    return np.where(condition.reshape(-1, *[1] * (a.ndim - 1)), a, b)


def listed(values, what=str):
    return ", ".join(map(what, values))


def types(values):
    return listed(values, lambda value: value.type)


class KernelBlock(Block):
    """Each op is harmless where it would not run, so all branches are evaluated everywhere."""

    depth = 0

    def nested(self, *arguments):
        block = KernelBlock(self.choices, self.elements, self.numbers, [*self.pool, *arguments])
        block.depth = self.depth + 1
        block.grow(2)
        return block

    def moved(self, text, source, shape, compute, *others):
        bound = max(value.bound for value in (source, *others))
        return self.emit(text, source.element, shape, compute, source, *others, bound=bound)

    # Vectors

    def shape_cast(self, a, shape):
        if a.shape == shape:
            return a
        text = f"vector.shape_cast {a} : {a.type} to {type_name(a.element, shape)}"
        return self.moved(text, a, shape, lambda x: x.reshape(-1, *shape))

    def flat(self, a):
        return self.shape_cast(a, (math.prod(a.shape),)) if a.shape else self.broadcast(a, (1,))

    def broadcast(self, a, shape):
        text = f"vector.broadcast {a} : {a.type} to {type_name(a.element, shape)}"
        return self.moved(text, a, shape, lambda x: x.reshape(-1, *[1] * len(shape)))

    def extract(self, a):
        at = [self.choices.below(size) for size in a.shape]
        text = f"vector.extract {a}{at} : {a.element} from {a.type}"
        return self.moved(text, a, None, lambda x: x[:, *at])

    def shuffle(self, a, b, count):
        mask = [self.choices.below(a.shape[0] + b.shape[0]) for _ in range(count)]
        text = f"vector.shuffle {a}, {b} {mask} : {a.type}, {b.type}"
        return self.moved(text, a, (count,), lambda x, y: np.hstack([x, y])[:, mask], b)

    def reshape(self, value, shape):
        if value.shape == shape:
            return value
        if not shape:
            scalar = value if value.shape is None else self.extract(value)
            return scalar if shape is None else self.broadcast(scalar, shape)
        if not value.shape:
            return self.broadcast(value, shape)
        flat, count = self.flat(value), math.prod(shape)
        flat = flat if flat.shape == (count,) else self.shuffle(flat, flat, count)
        return self.shape_cast(flat, shape)

    def insert(self, a):
        element, at = self.get(a.element), [self.choices.below(size) for size in a.shape]

        def compute(x, y):
            x = x.copy()
            x[:, *at] = y
            return x

        text = f"vector.insert {element}, {a}{at} : {a.element} into {a.type}"
        return self.moved(text, a, a.shape, compute, element)

    def extract_dynamic(self, a):
        a = self.flat(a)
        at = self.index_below(a.shape[0])
        text = f"vector.extract {a}[{at}] : {a.element} from {a.type}"
        return self.moved(text, a, None, lambda x, i: x[np.arange(len(x)), i.astype(int)], at)

    def transpose(self, a):
        order = self.choices.shuffled(range(len(a.shape)))
        shape = tuple(a.shape[dim] for dim in order)
        text = f"vector.transpose {a}, {order} : {a.type} to {type_name(a.element, shape)}"
        return self.moved(text, a, shape, lambda x: x.transpose(0, *(dim + 1 for dim in order)))

    def slice(self, a):
        start = self.choices.below(a.shape[0])
        shape = (a.shape[0] - start, *a.shape[1:])
        text = f"vector.extract_strided_slice {a} {{offsets = [{start}], sizes = [{shape[0]}], "
        text += f"strides = [1]}} : {a.type} to {type_name(a.element, shape)}"
        return self.moved(text, a, shape, lambda x: x[:, start:])

    def reduce(self, a):
        dim = self.choices.below(len(a.shape))
        shape, count = a.shape[:dim] + a.shape[dim + 1 :] or None, a.shape[dim] + 1
        start = self.get(a.element, shape)
        if a.element in FLOATS:
            kind = self.choices.pick([*FLOAT_KINDS])
            a, start = (self.clamp(each, FLOATS[a.element] // count) for each in (a, start))
            combine = FLOAT_KINDS[kind]
        else:
            kind = self.choices.pick([*INTEGER_KINDS])
            combine = BINARY[INTEGER_KINDS[kind]]

        def compute(x, y):
            if kind.endswith("si"):
                x, y = signed(x, a.element), signed(y, a.element)
            return functools.reduce(combine, np.moveaxis(x, dim + 1, 0), y)

        text = f"vector.multi_reduction <{kind}>, {a}, {start} [{dim}] : {a.type} to {start.type}"
        bound = a.bound * (count - 1) + start.bound
        return self.emit(text, a.element, shape, compute, a, start, bound=bound)

    def bitcast(self, a):
        source, element = (self.choices.pick(["i32", "i8", "i16", "i64"]) for _ in range(2))
        a = self.get(source, (max(width(element) // width(source), 1) * self.choices.pick([1, 2]),))
        shape = (a.shape[0] * width(source) // width(element),)

        def compute(x):
            return np.ascontiguousarray(to_stored(x, source)).view(STORED[element])

        text = f"vector.bitcast {a} : {a.type} to {type_name(element, shape)}"
        return self.emit(text, element, shape, compute, a)

    def vector_op(self):
        a = self.any()
        if not a.shape:
            shape = self.choices.pick([shape for shape in SHAPES if shape])
            return self.insert(self.reshape(a, shape))
        ops = [self.extract, self.insert, self.extract_dynamic, self.transpose, self.slice]
        ops += [self.reduce, self.reduce, self.bitcast]
        ops.append(lambda a: self.reshape(a, self.choices.pick(SHAPES)))
        return self.choices.pick(ops)(a)

    # Memory

    def through_memory(self):
        """Stores a vector in an array of the invocation, changes it, and reads a window."""
        a = self.get(self.choices.pick(self.elements), (self.choices.pick([2, 5]),))
        size, length = a.shape[0], self.choices.pick([2, 3])
        element, padding = self.get(a.element), self.get(a.element)
        zero, at, start = self.constant(0, "index"), self.index_below(size), self.index_below(size)
        array, type_ = self.fresh(a.element), f"memref<{size}x{a.element}>"
        self.lines += [
            f"{array} = memref.alloca() : {type_}",
            f"vector.store {a}, {array}[{zero}] : {type_}, {a.type}",
            f"memref.store {element}, {array}[{at}] : {type_}",
        ]

        def compute(x, new, outside, position, first):
            x, rows = np.hstack([x, *[outside[:, None]] * length]), np.arange(len(x))
            x[rows, position.astype(int)] = new
            return x[rows[:, None], first.astype(int)[:, None] + np.arange(length)]

        text = f"vector.transfer_read {array}[{start}], {padding} : {type_}, "
        text += type_name(a.element, (length,))
        return self.moved(text, a, (length,), compute, element, padding, at, start)

    # Control flow

    def carried(self):
        """Returns initial values, and makes arguments or results that may hold any such."""
        starts = [self.any() for _ in range(1 + self.choices.below(2))]

        def declare():
            return [self.fresh(each.element, each.shape, max(each.bound, 4)) for each in starts]

        return starts, declare

    def branches(self):
        _, declare = self.carried()
        results, form = declare(), self.choices.pick(["if", "switch", "cf"])
        selector = self.index_below(4) if form == "switch" else self.get("i1")
        cases = [0, 2, None] if form == "switch" else [1, None]
        blocks = [self.nested() for _ in cases]
        yields = [[block.like(result, result.bound) for result in results] for block in blocks]
        bodies = [
            indent([*block.lines, f"scf.yield {listed(values)} : {types(values)}"])
            for block, values in zip(blocks, yields)
        ]
        head = f"{listed(results)} = scf."
        if form == "if":
            lines = [f"{head}if {selector} -> ({types(results)}) {{", *bodies[0], "} else {"]
        elif form == "cf":
            lines = [f"{head}execute_region -> ({types(results)}) {{"]
            lines += [f"  cf.cond_br {selector}, ^yes, ^no", "^yes:", *bodies[0], "^no:"]
        else:
            lines = [f"{head}index_switch {selector} -> {types(results)}"]
            lines += ["case 0 {", *bodies[0], "}", "case 2 {", *bodies[1], "}", "default {"]
        self.lines += [*lines, *bodies[-1], "}"]

        def step(env):
            for case, block, values in reversed([*zip(cases, blocks, yields)]):
                block.run(env)
                for result, value in zip(results, values):
                    taken = env[value]
                    if case is not None:
                        taken = where(env[selector] == case, taken, env[result])
                    env[result] = taken

        self.steps.append(step)
        self.pool += results[:-1]
        return results[-1]

    def loop(self):
        starts, declare = self.carried()
        arguments, results, counter = declare(), declare(), self.fresh("i32")
        zero, one = self.constant(0, "i32"), self.constant(1, "i32")
        trips = self.arith("andi", self.get("i32"), 3)
        body = self.nested(counter, *arguments)
        values = [body.like(result, result.bound) for result in results]
        pairs = listed(zip(arguments, starts), lambda pair: f"{pair[0]} = {pair[1]}")
        if self.choices.one_in(2):
            last, test, after = self.fresh("i32"), self.fresh("i1"), self.fresh("i32")
            state, kinds = listed([counter, *arguments]), types([counter, *arguments])
            declared = listed([counter, *arguments], lambda each: f"{each}: {each.type}")
            self.lines += [
                f"{last}, {listed(results)} = scf.while ({counter} = {zero}, {pairs})",
                f"    : ({kinds}) -> ({kinds}) {{",
                f"  {test} = arith.cmpi ult, {counter}, {trips} : i32",
                f"  scf.condition({test}) {state} : {kinds}",
                "} do {",
                f"^body({declared}):",
                *indent([*body.lines, f"{after} = arith.addi {counter}, {one} : i32"]),
                f"  scf.yield {after}, {listed(values)} : {kinds}",
            ]
        else:
            self.lines += [
                f"{listed(results)} = scf.for {counter} = {zero} to {trips} step {one}",
                f"    iter_args({pairs}) -> ({types(results)}) : i32 {{",
                *indent([*body.lines, f"scf.yield {listed(values)} : {types(values)}"]),
            ]
        self.lines.append("}")

        def step(env):
            state = [env[start] for start in starts]
            for trip in range(3):
                env.update(zip(arguments, state))
                env[counter] = np.full(env["count"], trip, np.uint64)
                body.run(env)
                state = [where(env[trips] > trip, env[new], old) for new, old in zip(values, state)]
            env.update(zip(results, state))

        self.steps.append(step)
        self.pool += results[:-1]
        return results[-1]

    def random_op(self):
        ops = [self.elementwise_op] * 8 + [self.vector_op] * 4 + [self.through_memory]
        return self.choices.pick(ops + [self.branches, self.loop] * (self.depth < MAX_DEPTH))()


def generate(choices, elements):
    block = KernelBlock(choices, elements)
    stored = [element for element in STORED if element in elements]
    groups, threads = choices.pick([1, 3]), choices.pick([1, 16, 11])
    count = groups * threads
    env, arguments, inputs, expected = {"count": count}, [], [], []

    def add_array(value, contents):
        size = math.prod(value.shape or ())
        name, type_ = f"%a{len(arguments)}", f"memref<{count}x{size}x{value.element}>"
        arguments.append(f"{name}: {type_}")
        inputs.append(to_stored(contents, value.element).reshape(count, size))
        expected.append(inputs[-1])
        return f"{name}[%id, %c0] : {type_}" + (f", {value.type}" if value.shape else "")

    for _ in range(1 + choices.below(3)):
        element, shape = choices.pick(stored), choices.pick([None, (4,), (3,), (6,)])
        value = block.fresh(element, shape, choices.pick([9, 200]))
        env[value] = random_array(choices, (count, *(shape or ())), element, value.bound)
        load = "vector.load" if shape else "memref.load"
        block.lines.append(f"{value} = {load} {add_array(value, env[value])}")
        block.pool.append(value)
    block.grow(7)

    outputs = {}
    for value in block.pool[-1 - choices.below(3) :]:
        if value.element not in STORED:
            wider = "i64" if width(value.element) > 32 else "i32"
            value = block.convert(value, "f32" if value.element in FLOATS else wider)
        value = value if value.shape is None else block.flat(value)
        outputs[len(inputs)] = value
        blank = wrap(np.ones((count, *(value.shape or ()))), value.element)
        store = "vector.store" if value.shape else "memref.store"
        block.lines.append(f"{store} {value}, {add_array(value, blank)}")
    block.run(env)
    for number, value in outputs.items():
        expected[number] = to_stored(env[value], value.element).reshape(count, -1)

    lines = [f"%c{n} = arith.constant {n} : index" for n in sorted({0, 1, groups, threads})]
    lines += [
        f"gpu.launch blocks(%bx, %by, %bz) in (%gx = %c{groups}, %gy = %c1, %gz = %c1) "
        f"threads(%tx, %ty, %tz) in (%sx = %c{threads}, %sy = %c1, %sz = %c1) {{",
        "  %first = arith.muli %bx, %sx : index",
        "  %id = arith.addi %first, %tx : index",
        *indent([*block.lines, "gpu.terminator"]),
        "}",
        "return",
    ]
    return Program.build(choices, arguments, [], lines, inputs, expected)
