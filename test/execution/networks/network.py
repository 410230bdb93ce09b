"""A function on tensors that is being built, with numpy's values for several calls of it."""

import dataclasses
import math

import numpy as np

# A dynamic size differs from call to call, so that the calls take different specializations.
CALLS = 3
DTYPES = {"f32": np.float32, "f16": np.float16, "i8": np.int8, "i16": np.int16, "i32": np.int32}
# Every whole number up to this is exact in the type, and in the f32 that bodies compute with.
EXACT = {"f32": 2**24, "f16": 2048, "i8": 127, "i32": 2**24}
# The elements of an argument are at most this in magnitude.
SMALL = 4


@dataclasses.dataclass(frozen=True)
class Size:
    values: tuple  # One for each call.

    @staticmethod
    def static(value):
        return Size((value,) * CALLS)

    @property
    def is_dynamic(self):
        return len(set(self.values)) > 1


def count(sizes):
    """Returns the most elements that a tensor of these sizes has in any call."""
    return max(math.prod(size.values[call] for size in sizes) for call in range(CALLS))


@dataclasses.dataclass
class Tensor:
    name: str
    sizes: list
    element: str
    arrays: list  # One for each call, in f64.

    @property
    def type(self):
        dims = ("?x" if size.is_dynamic else f"{size.values[0]}x" for size in self.sizes)
        return f"tensor<{''.join(dims)}{self.element}>"

    @property
    def shape(self):
        """The sizes in the first call."""
        return [size.values[0] for size in self.sizes]

    @property
    def bound(self):
        return max(np.abs(array).max() for array in self.arrays)


def loops(numbers):
    return [f"d{n}" for n in numbers]


def whole(x):
    """Returns `x` as the operand of a generic whose loops are its dimensions."""
    return x, loops(range(len(x.sizes)))


def encode(array, element):
    """Returns the bytes of a dense attribute."""
    if element == "bf16":
        return (array.astype("f4").view("u4") >> 16).astype("u2").tobytes()
    if element == "i4":
        return (array % 16).astype("u1").tobytes()
    return array.astype(DTYPES[element]).tobytes()


def convert(value, source, result):
    """Returns the op that converts a whole number between two elements, or None if they are one."""
    if source == result:
        return None
    old, new = source.removeprefix("b"), result.removeprefix("b")
    grows = int(new[1:]) > int(old[1:])
    op = {
        "ff": "extf" if grows else "truncf",
        "ii": "extsi" if grows else "trunci",
        "if": "sitofp",
        "fi": "fptosi",
    }[old[0] + new[0]]
    return f"arith.{op} {value} : {source} to {result}"


class Network:
    def __init__(self, rng, has_constants):
        self.rng, self.values = rng, np.random.default_rng(rng.getrandbits(32))
        self.has_constants = has_constants  # Otherwise weights are arguments.
        self.side_results = []
        self.lines, self.arguments, self.size_names = [], [], {}

    def emit(self, op, results=1):
        name = f"%{len(self.lines)}"
        self.lines.append(f"  {name}{f':{results}' * (results > 1)} = {op}")
        return name

    def constant(self, value, element):
        return self.emit(f"arith.constant {value} : {element}")

    def dense(self, array, element):
        sizes = [Size.static(size) for size in array.shape]
        tensor = Tensor("", sizes, element, [array.astype(float)] * CALLS)
        tensor.name = self.constant(f'dense<"0x{encode(array, element).hex()}">', tensor.type)
        return tensor

    def argument(self, sizes, element):
        shapes = ([size.values[call] for size in sizes] for call in range(CALLS))
        arrays = [self.values.integers(-SMALL, SMALL + 1, shape).astype(float) for shape in shapes]
        tensor = Tensor(f"%arg{len(self.arguments)}", list(sizes), element, arrays)
        self.arguments.append(tensor)
        self.name_sizes(tensor)
        return tensor

    def name_sizes(self, tensor):
        for dim, size in enumerate(tensor.sizes):
            if size.is_dynamic and size not in self.size_names:
                number = self.constant(dim, "index")
                self.size_names[size] = self.emit(
                    f"tensor.dim {tensor.name}, {number} : {tensor.type}"
                )

    def resize(self, size, added, divisor=1):
        """Returns (size + added) / divisor, rounded down."""
        result = Size(tuple((value + added) // divisor for value in size.values))
        if result.is_dynamic and result not in self.size_names:
            formula = f"affine_map<(n) -> ((n + {added}) floordiv {divisor})>"
            self.size_names[result] = self.emit(f"affine.apply {formula}({self.size_names[size]})")
        return result

    def spell(self, size):
        return self.size_names[size] if size.is_dynamic else str(size.values[0])

    def derive(self, op, sizes, element, function, *operands):
        """Adds an op whose text ends with its result's type. `function` is its meaning in numpy."""
        arrays = [np.asarray(function(*each)) for each in zip(*(x.arrays for x in operands))]
        tensor = Tensor("", list(sizes), element, arrays)
        tensor.name = self.emit(op + tensor.type)
        self.name_sizes(tensor)
        return tensor

    def empty(self, sizes, element, fill=None):
        tensor = Tensor("", list(sizes), element, [])
        dynamic = ", ".join(self.spell(size) for size in sizes if size.is_dynamic)
        tensor.name = self.emit(f"tensor.empty({dynamic}) : {tensor.type}")
        if fill is not None:
            value = self.constant(f"{fill}.0" if element[0] == "f" else fill, element)
            outs = f"outs({tensor.name} : {tensor.type})"
            tensor.name = self.emit(f"linalg.fill ins({value} : {element}) {outs} -> {tensor.type}")
        return tensor

    def spell_generic(self, inputs, outputs, body, compute):
        """Returns a `linalg.generic` up to its results' types.

        An operand is a tensor and its indices, which are expressions of d0, d1 and so on. Loops
        that the outputs lack are reduced. The lines of `body` take the inputs as %x0, %x1, ... in
        the type `compute`, and the outputs as %sum0, ... They give %new0, ... in that type, or in
        the output's own if there are several.
        """
        operands = [*inputs, *outputs]
        words = {word for _, indices in operands for each in indices for word in each.split()}
        loops = [f"d{n}" for n in range(sum(word[0] == "d" for word in words))]
        maps = (f"affine_map<({', '.join(loops)}) -> ({', '.join(at)})>" for _, at in operands)
        kinds = ('"parallel"' if loop in outputs[0][1] else '"reduction"' for loop in loops)

        arguments, lines, yielded = [], [], [f"%new{n}" for n in range(len(outputs))]
        for n, (tensor, _) in enumerate(inputs):
            widening = convert(f"%in{n}", tensor.element, compute)
            arguments.append(f"%{'in' if widening else 'x'}{n}: {tensor.element}")
            lines += [f"%x{n} = {widening}"] * bool(widening)
        arguments += [f"%sum{n}: {tensor.element}" for n, (tensor, _) in enumerate(outputs)]
        lines += body
        if narrowing := convert("%new0", compute, outputs[0][0].element):
            lines.append(f"%out = {narrowing}")
            yielded[0] = "%out"
        types = ", ".join(tensor.element for tensor, _ in outputs)
        lines.append(f"linalg.yield {', '.join(yielded)} : {types}")

        def listed(group):
            names, types = zip(*((tensor.name, tensor.type) for tensor, _ in group))
            return f"{', '.join(names)} : {', '.join(types)}"

        return (
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}],\n"
            f"      iterator_types = [{', '.join(kinds)}]}}\n"
            f"      ins({listed(inputs)}) outs({listed(outputs)}) {{\n"
            f"  ^bb0({', '.join(arguments)}):\n" + "".join(f"    {x}\n" for x in lines) + "  } -> "
        )

    def generic(self, inputs, output, body, function, compute="f32"):
        op, (init, _) = self.spell_generic(inputs, [output], body, compute), output
        return self.derive(op, init.sizes, init.element, function, *(x for x, _ in inputs))

    def spell_function(self, results):
        arguments = ", ".join(f"{tensor.name}: {tensor.type}" for tensor in self.arguments)
        names, types = (", ".join(each) for each in zip(*((x.name, x.type) for x in results)))
        lines = [f"func.func @main({arguments}) -> ({types}) {{", *self.lines]
        return "\n".join([*lines, f"  return {names} : {types}", "}", ""])
