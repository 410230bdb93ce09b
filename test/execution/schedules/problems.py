"""Random Linalg programs before any scheduling, and what numpy computes for them.

A *problem* is a short chain of Linalg ops, its *stages*, of which the last gives the result.
Inputs are small integers, even in floats, so that a sum is exact in any order and results can
be compared for equality. Only a problem with an exponential has a tolerance.
"""

import dataclasses
import itertools

import numpy as np

# The largest input of each type. No sum of products in a problem then needs rounding.
MAGNITUDES = {"f16": 2, "bf16": 9, "f32": 40, "f64": 40, "i8": 127, "i16": 300, "i32": 999}
# The type of the factors and that of the sum. Repeats make a pair more likely.
PRODUCT_TYPES = [("f32", "f32")] * 6 + [("f16", "f16"), ("f16", "f32"), ("bf16", "f32")]
PRODUCT_TYPES += [("i8", "i32"), ("i16", "i32"), ("i32", "i32")]
MINUS_INFINITY = {"f16": "0xFC00", "f32": "0xFF800000", "f64": "0xFFF0000000000000"}
# numpy has no bf16, so it is kept as two raw bytes.
STORAGE = {name: f"{name[0]}{int(name[1:]) // 8}" for name in MAGNITUDES if name != "bf16"}
STORAGE["bf16"] = "V2"


def to_storage(numbers, element):
    """Integers wrap. Every bf16 of a problem is exact, so it is enough to drop the low half."""
    if element == "bf16":
        return (numbers.astype("f4").view("u4") >> 16).astype("u2", order="C").view("V2")
    return numbers.astype(STORAGE[element], order="C")


def to_numbers(stored, element):
    return (stored.view("u2").astype("u4") << 16).view("f4") if element == "bf16" else stored


def is_float(element):
    return "f" in element


def literal(number, element):
    return f"{float(number) if is_float(element) else number} : {element}"


@dataclasses.dataclass
class Array:
    name: str
    element: str
    # For each axis, the loops that index it and their coefficients. An axis of an image
    # has two, such as {"oh": stride, "kh": dilation}; any other has one.
    axes: list

    def shape(self, sizes):
        return [1 + sum((sizes[d] - 1) * step for d, step in axis.items()) for axis in self.axes]

    def uses(self, loops):
        return any(d in loops for axis in self.axes for d in axis)


def array(name, element, loops):
    return Array(name, element, [{d: 1} for d in loops])


@dataclasses.dataclass
class Stage:
    # The text of the op, with OPERANDS for its `ins` and `outs`, and RESULT for `-> type`.
    text: str
    loops: list
    inputs: list
    output: Array
    # What each operand can be padded with, if any value leaves the result as it is.
    padding: list | None = None
    is_convolution: bool = False
    # Whether each step is one associative op on the output, so that the loop can be split.
    can_split: bool = False

    @property
    def operands(self):
        return [*self.inputs, self.output]

    @property
    def parallel(self):
        return [d for d in self.loops if self.output.uses([d])]

    @property
    def reductions(self):
        return [d for d in self.loops if d not in self.parallel]


def indexing_maps(loops, operands):
    results = (", ".join(d for (d,) in each.axes) for each in operands)
    maps = (f"affine_map<({', '.join(loops)}) -> ({each})>" for each in results)
    return f"indexing_maps = [{', '.join(maps)}]"


def zeros(operands):
    return [literal(0, each.element) for each in operands]


def generic(loops, inputs, output, body, **traits):
    """In the body, an element has its array's name and an underscore, and %r is the result."""
    operands = [*inputs, output]
    kinds = ", ".join('"parallel"' if output.uses([d]) else '"reduction"' for d in loops)
    arguments = ", ".join(f"%{each.name}_: {each.element}" for each in operands)
    lines = "\n    ".join([*body, f"linalg.yield %r : {output.element}"])
    text = f"linalg.generic {{{indexing_maps(loops, operands)}, iterator_types = [{kinds}]}}"
    text += f" OPERANDS {{\n  ^body({arguments}):\n    {lines}\n  }} RESULT"
    return Stage(text, list(loops), inputs, output, **({"padding": zeros(operands)} | traits))


def fill(output, value):
    loops = [d for (d,) in output.axes]
    return Stage(f"linalg.fill ins({value}) OPERANDS RESULT", loops, [], output)


class Problem:
    def __init__(self, rng, kind, size_kind=None):
        self.rng, self.kind = rng, kind
        self.size_kind = size_kind or rng.choice(["even", "even", "odd", "odd", "dynamic"])
        self.numbers = np.random.default_rng(rng.getrandbits(64))
        self.sizes, self.dynamic = {}, set()
        self.stages, self.arguments, self.temporaries, self.constants = [], [], [], []
        # The contents of the arguments. The last of them receives the result.
        self.inputs = []
        self.expected, self.tolerance = None, 0
        # The loop along which `linalg.softmax` normalizes. It cannot be tiled.
        self.row = None

    def add_loops(self, loops, most):
        for d in loops:
            if self.size_kind == "even":
                self.sizes[d] = self.rng.choice([n for n in (2, 4, 8, 16, 24, 32, 64) if n <= most])
            else:
                self.sizes[d] = self.rng.randint(1 if self.rng.random() < 0.1 else 2, most)
            # The first loop that is added makes sure that a dynamic problem is one.
            if self.size_kind == "dynamic" and (not self.dynamic or self.rng.random() < 0.7):
                self.dynamic.add(d)

    def add_argument(self, argument):
        most = MAGNITUDES[argument.element]
        self.arguments.append(argument)
        self.inputs.append(self.numbers.integers(-most, most + 1, argument.shape(self.sizes)))
        return self.inputs[-1]

    def constant(self, text):
        self.constants.append(text)
        return f"%constant{len(self.constants) - 1} : {text.partition(' : ')[2]}"

    def accumulate(self, stage, total, combine=np.add, start=0):
        """Ends the problem with a stage that combines `total` into its output.

        A fill may come before it, and a bias and a ReLU after it.
        """
        out, element = stage.output, stage.output.element
        has_fill, has_bias = self.rng.random() < 0.35, self.rng.random() < 0.25
        if has_bias:
            bias = Array("bias", element, out.axes[-1:])
            bias_values = self.add_argument(bias)
        initial = self.add_argument(out)
        if has_fill:
            self.stages.append(fill(out, self.constant(literal(start, element))))
        self.stages.append(stage)
        self.expected = combine(total, start if has_fill else initial)
        if has_bias:
            add, maximum = ("addf", "maximumf") if is_float(element) else ("addi", "maxsi")
            body = [
                f"%zero = arith.constant {literal(0, element)}",
                f"%sum = arith.{add} %out_, %bias_ : {element}",
                f"%r = arith.{maximum} %sum, %zero : {element}",
            ]
            self.stages.append(generic([d for (d,) in out.axes], [bias], out, body))
            self.expected = np.maximum(self.expected + bias_values, 0)

    def type_of(self, value, container):
        sizes = zip(value.axes, value.shape(self.sizes))
        shape = "".join("?x" if self.dynamic & set(axis) else f"{n}x" for axis, n in sizes)
        return f"{container}<{shape}{value.element}>"

    def to_mlir(self, on_tensors):
        container = "tensor" if on_tensors else "memref"
        types = {a.name: self.type_of(a, container) for a in self.arguments + self.temporaries}
        values = {name: f"%{name}" for name in types}
        lines = [f"%constant{n} = arith.constant {text}" for n, text in enumerate(self.constants)]

        source = self.arguments[0]
        for n, axis in enumerate(source.axes):
            if any(each.uses(self.dynamic & set(axis)) for each in self.temporaries):
                lines.append(f"%c{n} = arith.constant {n} : index")
                (d,) = axis
                lines.append(f"%{d} = {container}.dim %{source.name}, %c{n} : {types[source.name]}")
        for each in self.temporaries:
            sizes = ", ".join(f"%{d}" for (d,) in each.axes if d in self.dynamic)
            create = "tensor.empty" if on_tensors else "memref.alloc"
            lines.append(f"%{each.name} = {create}({sizes}) : {types[each.name]}")

        def listed(keyword, arrays):
            names = ", ".join(values[each.name] for each in arrays)
            return f"{keyword}({names} : {', '.join(types[each.name] for each in arrays)})"

        for n, stage in enumerate(self.stages):
            operands = listed("ins", stage.inputs) + " " if stage.inputs else ""
            text = stage.text.replace("OPERANDS", operands + listed("outs", [stage.output]))
            text = text.replace(" RESULT", f" -> {types[stage.output.name]}" if on_tensors else "")
            lines.append(f"%stage{n} = {text}" if on_tensors else text)
            if on_tensors:
                values[stage.output.name] = f"%stage{n}"
        lines.append(f"return {values['out']} : {types['out']}" if on_tensors else "return")
        arguments = ", ".join(f"%{each.name}: {types[each.name]}" for each in self.arguments)
        result = f" -> {types['out']}" if on_tensors else ""
        return f"func.func @main({arguments}){result} {{\n  " + "\n  ".join(lines) + "\n}\n"


def multiply(problem, name, loops, indices, types):
    """Returns a stage that multiplies two new arguments, and their product."""
    a, b = array("a", types[0], indices[0]), array("b", types[0], indices[1])
    out = array("out", types[1], indices[2])
    product = np.einsum("{},{}->{}".format(*indices), *map(problem.add_argument, (a, b)))
    maps = "" if "vec" in name else indexing_maps(loops, [a, b, out])
    text = f"linalg.{name} {maps} OPERANDS RESULT"
    return Stage(text, list(loops), [a, b], out, zeros([a, b, out]), can_split=True), product


def matmul(rng):
    problem = Problem(rng, "matmul")
    left, right = rng.choice(["mk", "mk", "km"]), rng.choice(["kn", "kn", "nk"])
    name, loops, indices = rng.choice(
        [("matmul", "mnk", [left, right, "mn"])] * 5
        + [("batch_matmul", "bmnk", ["b" + left, "b" + right, "bmn"])] * 2
        + [("contract", "bmnk", ["b" + left, right, "bnm"]), ("matvec", "mk", ["mk", "k", "m"])]
    )
    problem.add_loops(loops.lstrip("b"), 40)
    problem.add_loops("b" if "b" in loops else "", 4)
    problem.accumulate(*multiply(problem, name, loops, indices, rng.choice(PRODUCT_TYPES)))
    return problem


def matmul_in_blocks(rng, size):
    """A matmul of the types of cooperative matrices, whose sizes are multiples of theirs."""
    problem = Problem(rng, "matmul", "even")
    problem.sizes = {d: size * rng.choice([1, 2, 4]) for d in "mnk"}
    indices = ["mk", rng.choice(["kn", "kn", "nk"]), "mn"]
    types = rng.choice([("f16", "f16"), ("f16", "f32"), ("i8", "i32")])
    stage, product = multiply(problem, "matmul", "mnk", indices, types)
    problem.stages.append(stage)
    problem.expected = product + problem.add_argument(stage.output)
    return problem


# The loops of each op, and the axes of its image, filter and output. The output has the
# positions h and w, and the filter y and x.
CONVOLUTIONS = {
    "conv_1d_nwc_wcf": ("nwfxc", "nwc", "xcf", "nwf"),
    "conv_1d_ncw_fcw": ("nfwcx", "ncw", "fcx", "nfw"),
    "conv_2d_nhwc_hwcf": ("nhwfyxc", "nhwc", "yxcf", "nhwf"),
    "conv_2d_nchw_fchw": ("nfhwcyx", "nchw", "fcyx", "nfhw"),
    "depthwise_conv_1d_nwc_wc": ("nwcx", "nwc", "xc", "nwc"),
    "depthwise_conv_2d_nhwc_hwc": ("nhwcyx", "nhwc", "yxc", "nhwc"),
}
WINDOWS = {"h": "y", "w": "x"}


def convolution(rng):
    problem = Problem(rng, "convolution")
    name = rng.choice(list(CONVOLUTIONS))
    loops, image_axes, filter_axes, out_axes = CONVOLUTIONS[name]
    for group, most in (("w", 12), ("hcf", 8), ("n", 2)):
        problem.add_loops([d for d in group if d in loops], most)
    places = [d for d in WINDOWS if d in loops]
    problem.sizes |= {WINDOWS[d]: rng.randint(1, 3) for d in places}
    stride, dilation = rng.choice([1, 1, 2]), rng.choice([1, 1, 2])

    factor, total = rng.choice(PRODUCT_TYPES)
    axes = [{d: stride, WINDOWS[d]: dilation} if d in places else {d: 1} for d in image_axes]
    image, weights = Array("a", factor, axes), array("b", factor, filter_axes)
    pixels, coefficients = problem.add_argument(image), problem.add_argument(weights)
    result = 0
    for offsets in itertools.product(*(range(problem.sizes[WINDOWS[d]]) for d in places)):
        at = {WINDOWS[d]: n for d, n in zip(places, offsets)}
        seen = {d: at[WINDOWS[d]] * dilation + stride * np.arange(problem.sizes[d]) for d in places}
        window = pixels
        for d in places:
            window = window.take(seen[d], image_axes.index(d))
        taps = coefficients[tuple(at.get(d, slice(None)) for d in filter_axes)]
        rest = "".join(d for d in filter_axes if d not in at)
        result = result + np.einsum(f"{image_axes},{rest}->{out_axes}", window, taps)

    steps = f"tensor<{len(places)}xi64>"
    text = f"linalg.{name} {{strides = dense<{stride}> : {steps},"
    text += f" dilations = dense<{dilation}> : {steps}}} OPERANDS RESULT"
    out = array("out", total, out_axes)
    problem.accumulate(Stage(text, list(loops), [image, weights], out, is_convolution=True), result)
    return problem


def reduction(rng):
    problem = Problem(rng, "reduction")
    loops, kept = rng.choice(
        [("ij", "i")] * 3 + [("ij", "j"), ("ijk", "ik"), ("ijk", "ij"), ("ijk", "i"), ("ijk", "j")]
    )
    problem.add_loops(loops, 64 if len(loops) == 2 else 12)
    element = rng.choice(["f32", "f32", "f32", "f16", "f64", "i32", "i32"])
    # Each op, with a value that changes none of its results.
    if is_float(element):
        lowest = f"{MINUS_INFINITY[element]} : {element}"
        combiners = [("addf", np.add, literal(0, element))] * 3
        combiners += [("maximumf", np.maximum, lowest), ("maxnumf", np.maximum, lowest)]
    else:
        combiners = [("addi", np.add, "0 : i32"), ("xori", np.bitwise_xor, "0 : i32")]
        combiners += [("minsi", np.minimum, "2147483647 : i32")]
    name, combine, neutral = rng.choice(combiners)

    x, out = array("x", element, loops), array("out", element, kept)
    reduced = [n for n, d in enumerate(loops) if d not in kept]
    total = combine.reduce(problem.add_argument(x), tuple(reduced))
    body = [f"%r = arith.{name} %x_, %out_ : {element}"]
    stage = generic(loops, [x], out, body, padding=[neutral] * 2, can_split=True)
    if rng.random() < 0.4:
        stage.text = f"linalg.reduce {{arith.{name}}} OPERANDS dimensions = {reduced}"
    problem.accumulate(stage, total, combine, start=rng.randint(-2, 2))
    return problem


def softmax(rng):
    problem = Problem(rng, "softmax")
    loops, row = rng.choice([("ij", "j")] * 3 + [("ij", "i"), ("ijk", "k"), ("ijk", "j")])
    problem.add_loops(loops, 40 if len(loops) == 2 else 10)
    x, out = array("x", "f32", loops), array("out", "f32", loops)
    # Eighths, so that every element of a row adds to its sum.
    values = problem.inputs[-1] = problem.add_argument(x) / 8
    problem.add_argument(out)
    powers = np.exp(values - values.max(loops.index(row), keepdims=True))
    problem.expected = powers / powers.sum(loops.index(row), keepdims=True)
    problem.tolerance = 1e-5

    if rng.random() < 0.35:
        text = f"linalg.softmax dimension({loops.index(row)}) OPERANDS RESULT"
        problem.row = row
        problem.stages.append(Stage(text, list(loops), [x], out))
        return problem

    top, total = (array(name, "f32", loops.replace(row, "")) for name in ("top", "total"))
    lowest, zero = f"{MINUS_INFINITY['f32']} : f32", literal(0, "f32")
    power = ["%shifted = arith.subf %x_, %top_ : f32", "%power = math.exp %shifted : f32"]
    maximum = ["%r = arith.maximumf %x_, %top_ : f32"]
    add, divide = "%r = arith.addf %power, %total_ : f32", "%r = arith.divf %power, %total_ : f32"
    problem.temporaries = [top, total]
    problem.stages = [
        fill(top, problem.constant(lowest)),
        generic(loops, [x], top, maximum, padding=[lowest] * 2, can_split=True),
        fill(total, problem.constant(zero)),
        generic(loops, [x, top], total, [*power, add], padding=[lowest, zero, zero]),
        generic(loops, [x, top, total], out, [*power, divide]),
    ]
    return problem


def elementwise(rng):
    problem = Problem(rng, "elementwise")
    loops = rng.choice(["i", "ij", "ij", "ij", "ijk"])
    problem.add_loops(loops, {1: 200, 2: 40, 3: 12}[len(loops)])
    element = rng.choice(["f32", "f32", "f32", "f16", "bf16", "f64", "i8", "i16", "i32"])
    form = rng.choice(["add", "transpose", "select", "select", "index"])
    out = array("out", element, loops)
    shuffled = rng.sample(loops, len(loops))
    if form == "transpose" and shuffled == list(loops):
        # Stock MLIR folds a transpose that moves nothing, and then no kernel is left.
        form = "add"

    def argument(name, axes):
        """Returns a new argument, and its value at each point of the loops."""
        values = problem.add_argument(new := array(name, element, axes))
        ordered = np.einsum(f"{''.join(axes)}->{''.join(sorted(axes))}", values)
        return new, ordered[tuple(slice(None) if d in axes else None for d in loops)]

    if form == "add":
        (a, x), (b, y) = argument("a", loops), argument("b", loops)
        name = rng.choice(["add", "elementwise kind=#linalg.elementwise_kind<add>"])
        stage = Stage(
            f"linalg.{name} OPERANDS RESULT", list(loops), [a, b], out, zeros([a, b, out])
        )
        problem.expected = x + y
    elif form == "transpose":
        # The loops of this op are the axes of its input.
        a, problem.expected = argument("a", shuffled)
        text = f"linalg.transpose OPERANDS permutation = {[shuffled.index(d) for d in loops]}"
        stage = Stage(text, shuffled, [a], out, zeros([a, out]))
    elif form == "select":
        (a, x), (b, y) = argument("a", loops), argument("b", shuffled[: rng.randint(1, 3)])
        compare, product = ("cmpf olt", "mulf") if is_float(element) else ("cmpi slt", "muli")
        body = [
            f"%less = arith.{compare}, %a_, %b_ : {element}",
            f"%product = arith.{product} %a_, %b_ : {element}",
            f"%r = arith.select %less, %product, %a_ : {element}",
        ]
        stage = generic(loops, [a, b], out, body)
        problem.expected = np.where(x < y, x * y, x)
    else:
        (a, x), axis = argument("a", loops), rng.randrange(len(loops))
        body = [f"%index = linalg.index {axis} : index"]
        if is_float(element):
            body.append("%word = arith.index_cast %index : index to i32")
            body.append(f"%number = arith.sitofp %word : i32 to {element}")
        else:
            body.append(f"%number = arith.index_cast %index : index to {element}")
        body.append(
            f"%r = arith.{'addf' if is_float(element) else 'addi'} %a_, %number : {element}"
        )
        stage = generic(loops, [a], out, body)
        problem.expected = x + np.indices(x.shape)[axis]
    problem.add_argument(out)
    problem.stages.append(stage)
    return problem


def make_problem(rng):
    return rng.choice([matmul] * 3 + [convolution, reduction, softmax, elementwise] * 2)(rng)
