"""A compiler author's own host: runs what outlining leaves of `@main`, with .spv kernels.

It binds arguments as docs/kernel-abi.md says, and knows only the ops that schedules leave there.
"""

import dataclasses
import math
import operator
import re

import numpy as np

from problems import STORAGE, is_float, to_numbers, to_storage

MEMREF = re.compile(
    r"memref<(?P<shape>(?:[\d?]+x)*)(?P<element>\w+)"
    r"(?:, strided<\[(?P<strides>.*?)\](?:, offset: (?P<offset>[\d?]+))?>)?(?P<space>, #gpu\S+)?>"
)
NAME = r"%[\w-]+"
SHAPED_TYPE = r"(?:vector|memref)<([\w?]+)"
ARITHMETIC = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.divsi": lambda a, b: math.trunc(a / b),
    "arith.minsi": min,
    "arith.maxsi": max,
    "arith.select": lambda condition, a, b: a if condition else b,
}
COMPARISONS = {"eq": operator.eq, "slt": operator.lt, "sle": operator.le, "sgt": operator.gt}
# Fills all that is not an element. It is a large number in each type, so a stray read shows too.
GUARD = 0x5B


class StrayWrite(Exception):
    pass


def parse_scalar(text, element="i1"):
    """MLIR prints an infinity or a NaN as its bits."""
    if element == "i1":
        return text == "true"
    if not text.startswith("0x"):
        return float(text) if is_float(element) else int(text)
    dtype = np.dtype(STORAGE[element])
    return to_numbers(np.array([int(text, 16)], f"u{dtype.itemsize}").view(dtype), element)[0]


def whole_words(size):
    return -(-size // 4) * 4


@dataclasses.dataclass
class Memref:
    storage: np.ndarray  # Of bytes.
    element: str
    shape: list
    strides: list
    offset: int

    @staticmethod
    def allocate(shape, element, rng=None):
        """With `rng`, it has an offset, and gaps along each axis."""
        offset, strides, length = rng.randint(0, 5) if rng else 0, [], 1
        for size in reversed(shape):
            strides.insert(0, length + (rng.choice([0, 0, 1, 3]) if rng else 0))
            length = strides[0] * size
        size = whole_words((offset + length) * np.dtype(STORAGE[element]).itemsize)
        return Memref(np.full(size, GUARD, np.uint8), element, list(shape), strides, offset)

    @property
    def elements(self):
        dtype = np.dtype(STORAGE[self.element])
        steps = [stride * dtype.itemsize for stride in self.strides]
        return np.ndarray(self.shape, dtype, self.storage, self.offset * dtype.itemsize, steps)

    def subview(self, offsets, sizes):
        offset = self.offset + int(np.dot(offsets, self.strides))
        return dataclasses.replace(self, shape=sizes, offset=offset)

    def layout(self, type_):
        """Returns the number for each `?` in a type."""
        written = [*type_["shape"].split("x")[:-1], *re.findall(r"[\d?]+", type_["strides"] or "")]
        numbers = [*zip(written, self.shape + self.strides), (type_["offset"], self.offset)]
        return [number for text, number in numbers if text == "?"]

    def take(self):
        """Returns the elements, if nothing else was written."""
        result = self.elements.copy()
        self.elements[...] = np.full(result.itemsize, GUARD, np.uint8).view(result.dtype)[0]
        if (self.storage != GUARD).any():
            raise StrayWrite("a byte between or after the elements of a memref was written")
        return result


class Host:
    def __init__(self, runner, modules):
        """`modules` has the SPIR-V of each `gpu.module`. Without a runner, nothing is launched."""
        self.runner, self.modules = runner, modules
        self.values = {}

    def call(self, program, inputs, rng):
        """Returns the final contents of the arguments."""
        head, *body = re.search(r"func\.func @main(.*?)\n *return", program, re.S)[1].split("\n")
        arguments = []
        for n, (type_, contents) in enumerate(zip(MEMREF.finditer(head), inputs)):
            memref = Memref.allocate(contents.shape, type_["element"], type_["strides"] and rng)
            memref.elements[...] = contents
            arguments.append(self.values.setdefault(f"%arg{n}", memref))
        for line in body:
            result, op = re.match(r" *(?:(%\S+) = )?(.*)", line).groups()
            if result:
                self.values[result] = self.execute(result, op)
            elif self.runner:
                self.launch(op)
        return [each.take() for each in arguments]

    def execute(self, result, op):
        name = re.match(r"[\w.]+", op)[0]
        operands = [self.values[each] for each in re.findall(NAME, op)]
        lists = [
            [self.values[x] if "%" in x else int(x) for x in text.split(", ")]
            for text in re.findall(r"\[([%\w, -]+)\]", op.rpartition(" : ")[0])
        ]
        # Of the last vector or memref that the op names, which is its result if it has one.
        *shape, element = re.split(r"(?<=[\d?])x", ["", *re.findall(SHAPED_TYPE, op)][-1])
        if "memref" in name and "#gpu.address_space" in op:
            return None
        match name:
            case "arith.constant" if "dense<" not in op:
                return parse_scalar(*op.replace(" : ", " ").split()[1:])
            case "arith.constant" | "ub.poison":
                return None
            case "arith.cmpi":
                return COMPARISONS[op.split()[1].rstrip(",")](*operands)
            case "arith.index_cast" | "arith.sitofp" | "memref.cast":
                return operands[0]
            case "vector.step":
                return np.arange(int(shape[0]))
            case "vector.broadcast":
                return np.broadcast_to(operands[0], list(map(int, shape)))
            case "vector.shape_cast":
                return operands[0].reshape(list(map(int, shape)))
            case "vector.extract":
                return operands[0][tuple(lists[0])]
            case "vector.transpose":
                return operands[0].transpose(lists[0])
            case "vector.create_mask" | "vector.constant_mask":
                mask = np.zeros(list(map(int, shape)), bool)
                mask[tuple(slice(max(0, size)) for size in operands or lists[0])] = True
                return mask
            case "memref.dim":
                return operands[0].shape[operands[1]]
            case "memref.alloc":
                return Memref.allocate(
                    [operands.pop(0) if n == "?" else int(n) for n in shape], element
                )
            case "memref.subview":
                return operands[0].subview(*lists[:2])
            case _ if name in ARITHMETIC:
                return ARITHMETIC[name](*operands)
        raise NotImplementedError(f"the test's host cannot run: {op}")

    def launch(self, op):
        groups = [self.values[each] for each in re.findall(NAME, op)[:3]]
        module, entry = re.search(r"@(\w+)::@(\w+)", op).groups()
        arguments = re.findall(f"({NAME}) : ([^%]*)", op.partition(" args(")[2])
        buffers, memrefs, layout = {}, {}, []
        for n, (name, text) in enumerate(arguments):
            value, type_ = self.values[name], MEMREF.match(text)
            if value is None:
                continue
            if type_:
                memrefs[n], buffers[n] = value, value.storage.tobytes()
                layout += value.layout(type_)
            else:
                element = re.search(r"index|i1\b|b?[if]\d+", text)[0]
                data = to_storage(
                    np.asarray(value), {"index": "i32", "i1": "i8"}.get(element, element)
                )
                buffers[n] = data.tobytes().ljust(whole_words(data.nbytes), b"\0")
        if layout:
            buffers[len(arguments)] = np.array(layout, np.int32).tobytes()
        contents, _ = self.runner.dispatch(self.modules[module], entry, groups, buffers)
        for n, memref in memrefs.items():
            memref.storage[:] = np.frombuffer(contents[n], np.uint8)
