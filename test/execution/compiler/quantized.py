"""Programs that dequantize weights in the ways that front ends do, and their values.

Each form gives `%w`, the K x N weights of f32, from constants. Scales are powers of two and all
else is a small integer, so every order of a sum gives the same result.
"""

import dataclasses

import numpy as np

from weight_files import pack

GROUP = 32
DTYPES = {"i8": "I8", "i32": "I32", "f16": "F16", "f32": "F32"}


def tensor(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


@dataclasses.dataclass
class Value:
    name: str
    shape: tuple
    element: str

    @property
    def type(self):
        return tensor(self.shape, self.element)


class Program:
    """The text of a function's body. Its constants are in `tensors`, or else `inline`."""

    def __init__(self, inline=False):
        self.lines, self.tensors, self.inline = [], {}, inline

    def add(self, text, shape, element):
        """In `text`, RESULT stands for the type of the result."""
        value = Value(f"%v{len(self.lines)}", tuple(shape), element)
        self.lines.append(f"{value.name} = {text.replace('RESULT', value.type)}")
        return value

    def constant(self, array, element):
        name = f"c{len(self.lines)}"
        attribute = f"dense<{array.tolist()}>" if self.inline else f"dense_resource<{name}>"
        self.tensors[name] = (DTYPES[element], array) if element in DTYPES else ("U8", pack(array))
        return self.add(f"arith.constant {attribute} : RESULT", array.shape, element)

    def splat(self, number, like):
        return self.add(f"arith.constant dense<{number}> : RESULT", like.shape, like.element)

    def binary(self, op, lhs, rhs):
        rhs = rhs if isinstance(rhs, Value) else self.splat(rhs, lhs)
        return self.add(f"arith.{op} {lhs.name}, {rhs.name} : RESULT", lhs.shape, lhs.element)

    def cast(self, op, value, element):
        return self.add(f"{op} {value.name} : {value.type} to RESULT", value.shape, element)

    def reshape(self, value, *shape):
        """Collapses to one dimension, and expands again."""
        dims = lambda sizes: [list(range(len(sizes)))]  # noqa: E731
        text = f"tensor.collapse_shape {value.name} {dims(value.shape)} : {value.type} into RESULT"
        flat = self.add(text, [np.prod(shape)], value.element)
        text = f"{flat.name} {dims(shape)} output_shape {list(shape)} : {flat.type} into RESULT"
        return self.add(f"tensor.expand_shape {text}", shape, value.element)

    def move(self, op, value, shape, attribute):
        init = self.add("tensor.empty() : RESULT", shape, value.element)
        text = f"linalg.{op} ins({value.name} : {value.type}) outs({init.name} : RESULT)"
        return self.add(f"{text} {attribute}", shape, value.element)

    def transpose(self, value):
        return self.move("transpose", value, value.shape[::-1], "permutation = [1, 0]")

    def broadcast(self, value, dim, size):
        shape = (*value.shape[:dim], size, *value.shape[dim:])
        return self.move("broadcast", value, shape, f"dimensions = [{dim}]")

    def repeat(self, value):
        """Repeats each row of a matrix for the rows of its group."""
        rows, columns = value.shape
        return self.reshape(self.broadcast(value, 1, GROUP), rows * GROUP, columns)

    def generic(self, inputs, shape, body):
        """`inputs` are values with their indices. `body` gives %y from %a0, %a1 and so on."""
        init = self.add("tensor.empty() : RESULT", shape, "f32")
        loops = ", ".join("ijk"[: len(shape)])
        maps = [f"affine_map<({loops}) -> ({at})>" for _, at in [*inputs, (init, loops)]]
        arguments = "".join(f"%a{n}: {v.element}, " for n, (v, _) in enumerate(inputs))
        text = f"""linalg.generic {{indexing_maps = [{", ".join(maps)}],
            iterator_types = [{", ".join(['"parallel"'] * len(shape))}]}}
            ins({", ".join(v.name for v, _ in inputs)} : {", ".join(v.type for v, _ in inputs)})
            outs({init.name} : RESULT) {{
          ^bb0({arguments}%out: f32):
            {body}
            linalg.yield %y : f32
          }} -> RESULT"""
        return self.add(text, shape, "f32")


def make_scales(rng, *shape):
    return (2.0 ** rng.integers(-2, 2, shape)).astype(np.float32)


def one_generic(p, rng, k, n):
    """Signed i4 in rows of N x G x 32, with scales of f16."""
    q, s = rng.integers(-8, 8, (n, k // GROUP, GROUP)), make_scales(rng, n, k // GROUP)
    inputs = (p.constant(q, "i4"), "i, j, k"), (p.constant(s.astype(np.float16), "f16"), "i, j")
    body = """%wide = arith.extsi %a0 : i4 to i32
              %real = arith.sitofp %wide : i32 to f32
              %scale = arith.extf %a1 : f16 to f32
              %y = arith.mulf %real, %scale : f32"""
    w = p.reshape(p.generic(inputs, q.shape, body), n, k)
    return p.transpose(w), (q * s[..., None]).reshape(n, k).T


def divided_index(p, rng, k, n):
    """Floats of 4 bits, whose scales an indexing map finds."""
    q, s = rng.integers(0, 16, (n, k)), make_scales(rng, n, k // GROUP)
    values = np.outer([1, -1], [0, 0.5, 1, 1.5, 2, 3, 4, 6]).ravel()[q]
    weights = p.constant(values if p.inline else q, "f4E2M1FN")
    inputs = (weights, "i, j"), (p.constant(s, "f32"), f"i, j floordiv {GROUP}")
    body = "%real = arith.extf %a0 : f4E2M1FN to f32\n%y = arith.mulf %real, %a1 : f32"
    return p.transpose(p.generic(inputs, q.shape, body)), (values * s.repeat(GROUP, 1)).T


def table(p, rng, k, n):
    """Each i4 is an index into 16 values, as in NF4."""
    q, s = rng.integers(-8, 8, (n, k // GROUP, GROUP)), make_scales(rng, n, k // GROUP)
    values = rng.permutation(16).astype(np.float32) - 5
    entries = p.constant(values, "f32")
    inputs = (p.constant(q, "i4"), "i, j, k"), (p.constant(s, "f32"), "i, j")
    body = f"""%at = arith.index_castui %a0 : i4 to index
               %real = tensor.extract {entries.name}[%at] : {entries.type}
               %y = arith.mulf %real, %a1 : f32"""
    w = p.reshape(p.generic(inputs, q.shape, body), n, k)
    return p.transpose(w), (values[q & 15] * s[..., None]).reshape(n, k).T


def grouped_bytes(p, rng, k, n):
    """An op for each step, from i8 with a zero point for each group."""
    q = rng.integers(-60, 60, (n, k)).astype(np.int8)
    z, s = rng.integers(-9, 9, (n, k // GROUP)).astype(np.int8), make_scales(rng, n, k // GROUP)
    w = p.reshape(p.constant(q, "i8"), n, k // GROUP, GROUP)
    w = p.binary("subi", w, p.broadcast(p.constant(z, "i8"), 2, GROUP))
    w = p.cast("arith.sitofp", w, "f32")
    w = p.binary("mulf", w, p.broadcast(p.constant(s, "f32"), 2, GROUP))
    return p.transpose(p.reshape(w, n, k)), ((q - z.repeat(GROUP, 1)) * s.repeat(GROUP, 1)).T


def stacked(p, rng, k, n):
    """PyTorch's stack of the low and the high halves of bytes."""
    q, s = rng.integers(0, 16, (n, k)), make_scales(rng, n, k // GROUP)
    pairs = p.constant(pack(q).view(np.int8).reshape(n, k // 2, 1), "i8")
    low, high = p.binary("andi", pairs, 15), p.binary("shrui", pairs, 4)
    text = f"tensor.concat dim(2) {low.name}, {high.name} : ({low.type}, {high.type}) -> RESULT"
    w = p.reshape(p.add(text, (n, k // 2, 2), "i8"), n, k // GROUP, GROUP)
    w = p.binary("subf", p.cast("arith.uitofp", w, "f32"), 8.0)
    w = p.binary("mulf", w, p.broadcast(p.constant(s, "f32"), 2, GROUP))
    return p.transpose(p.reshape(w, n, k)), ((q - 8) * s.repeat(GROUP, 1)).T


def gptq(p, rng, k, n):
    """Words of eight weights along K, and of eight zero points along N, less one."""
    q, z = rng.integers(0, 16, (k, n)), rng.integers(0, 16, (k // GROUP, n))
    s = make_scales(rng, k // GROUP, n)
    shifts = p.add(f"arith.constant dense<{list(range(0, 32, 4))}> : RESULT", [8], "i32")

    def unpack(words, dim):
        parts = p.broadcast(p.constant(words, "i32"), dim, 8)
        others = [other for other in range(3) if other != dim]
        amounts = p.move("broadcast", shifts, parts.shape, f"dimensions = {others}")
        return p.binary("andi", p.binary("shrsi", parts, amounts), 15)

    w = unpack(pack(q.T).view(np.int32).reshape(n, k // 8).T, 1)
    zeros = unpack(pack(z).view(np.int32).reshape(k // GROUP, n // 8), 2)
    zeros = p.reshape(p.binary("addi", zeros, 1), k // GROUP, n)
    w = p.binary("subi", p.reshape(w, k // GROUP, GROUP, n), p.broadcast(zeros, 1, GROUP))
    w = p.cast("arith.sitofp", w, "f32")
    w = p.binary("mulf", w, p.broadcast(p.constant(s, "f32"), 1, GROUP))
    return p.reshape(w, k, n), (q - (z + 1).repeat(GROUP, 0)) * s.repeat(GROUP, 0)


def onnx(p, rng, k, n):
    """A blocked DequantizeLinear of ui4: scales and zero points are repeated to K x N."""
    q, z = rng.integers(0, 16, (k, n)), rng.integers(0, 16, (k // GROUP, n))
    s = make_scales(rng, k // GROUP, n)

    def to_float(value):
        signless = p.cast("builtin.unrealized_conversion_cast", value, "i4")
        return p.cast("arith.sitofp", p.cast("arith.extui", signless, "i32"), "f32")

    w = p.binary("subf", to_float(p.constant(q, "ui4")), to_float(p.repeat(p.constant(z, "ui4"))))
    w = p.binary("mulf", w, p.repeat(p.constant(s, "f32")))
    return w, (q - z.repeat(GROUP, 0)) * s.repeat(GROUP, 0)


FORMS = [one_generic, divided_index, table, grouped_bytes, stacked, gptq, onnx]


def build_product(program, name, w, tokens):
    """Returns a function that multiplies `tokens` rows, which may be "?", by `w`."""
    x, y = tensor([tokens, w.shape[0]], "f32"), tensor([tokens, w.shape[1]], "f32")
    body = "\n".join(program.lines)
    return f"""func.func @{name}(%x: {x}) -> {y} {{
      {body}
      %first = arith.constant 0 : index
      %rows = tensor.dim %x, %first : {x}
      %zero = arith.constant 0.0 : f32
      %init = tensor.splat %zero{"[%rows]" * (tokens == "?")} : {y}
      %y = linalg.matmul ins(%x, {w.name} : {x}, {w.type}) outs(%init : {y}) -> {y}
      return %y : {y}
    }}\n"""
