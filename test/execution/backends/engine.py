"""Someone else's engine: runs a bundle's schedule as docs/bundle-format.md describes it."""

import dataclasses
import functools
import math
import operator
import re
import struct
import sys

import numpy as np

DTYPES = {"i1": "?", "bf16": "V2", "index": "i4"}


class CallFailed(Exception):
    pass


@dataclasses.dataclass
class Array:
    storage: np.ndarray
    shape: list
    element_size: int


def allocate(shape, element_size, contents=b""):
    size = math.prod(shape) * element_size
    storage = np.full(max(16, -(-size // 16) * 16), 0xA5, np.uint8)
    storage[: len(contents)] = np.frombuffer(contents, np.uint8)
    return Array(storage, list(shape), element_size)


def unsigned(value, bits):
    return value % (1 << bits)


def signed(value, bits):
    return unsigned(value + (1 << bits - 1), bits) - (1 << bits - 1)


def divide(a, b):
    if b == 0:
        raise CallFailed("division by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": divide,
    "rem": lambda a, b: a - b * divide(a, b),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << min(unsigned(b, 64), 64),
    "shr": lambda a, b: a >> min(unsigned(b, 64), 64),
    "min": min,
    "max": max,
}
COMPARISONS = {"eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "le": operator.le}


def get_dtype(name):
    return np.dtype(DTYPES.get(name) or f"{name[0]}{int(name[1:]) // 8}")


FIELD = re.compile(rb"%%|%=(..)|(%[-+ #0-9.]*)(l?)(.)")


def format_record(spelling, values):
    """Python's `%` stands in for C's printf. It has all of its fields but `%a`."""

    def replace(match):
        byte, style, is_wide, letter = match.groups()
        if not letter:
            return bytes.fromhex(byte.decode()) if byte else b"%"
        code = "fd" if letter in b"eEfFgG" else "iq" if letter in b"di" else "IQ"
        words = [next(values) for _ in range(2 if is_wide else 1)]
        return (style + letter) % struct.unpack(code[bool(is_wide)], np.uint32(words).tobytes())

    return FIELD.sub(replace, spelling)


def print_log(log, formats):
    spellings = [spelling.encode() for spelling in formats]
    size = 5 + max(
        sum(1 + len(field[3]) for field in FIELD.finditer(spelling) if field[4])
        for spelling in spellings
    )
    words = log.storage.view(np.uint32)[: math.prod(log.shape)]
    records = words[1:].reshape(-1, size)[: words[0]].tolist()
    for record in sorted(records, key=lambda record: record[:4]):
        sys.stdout.buffer.write(format_record(spellings[record[4]], iter(record[5:])))


class Engine:
    def __init__(self, bundle, manifest, load_kernel):
        self.variant = manifest["variants"][0]
        self.kernels = functools.cache(lambda n: load_kernel(bundle, self.variant["kernels"][n]))
        self.constants = [
            allocate(
                [entry["size"]],
                1,
                (bundle / entry["file"]).read_bytes() if "file" in entry else bytes(entry["size"]),
            )
            for entry in manifest["constants"]
        ]
        self.values = {}
        self.run(self.variant.get("initializer", {}))

    def call(self, name, inputs):
        """Returns the results, and then the mutable arguments."""
        function = next(f for f in self.variant["functions"] if f["name"] == name)
        arguments = []
        for parameter, array in zip(function["arguments"], inputs, strict=True):
            array = array.astype(get_dtype(parameter["type"]))
            arguments.append(allocate(array.shape, array.itemsize, array.tobytes()))
        outputs = list(zip(function["results"], self.run(function["body"], arguments)))
        outputs += [
            pair for pair in zip(function["arguments"], arguments) if pair[0].get("mutable")
        ]
        for parameter, array in outputs:
            flat = np.frombuffer(
                array.storage, get_dtype(parameter["type"]), math.prod(array.shape)
            )
            wide = flat.astype(np.int64) if parameter["type"] == "index" else flat
            yield wide.reshape(array.shape)

    def run(self, block, arguments=()):
        self.values.update(zip(block.get("arguments", []), arguments, strict=True))
        for step in block.get("steps", []):
            results = self.step(step, *(self.values[n] for n in step.get("operands", [])))
            self.values.update(zip(step.get("results", []), results, strict=True))
        return [self.values[n] for n in block.get("results", [])]

    def step(self, step, *x):
        op, bits, size = step["op"], step.get("bits", 64), step.get("element_size")
        stem = op.removesuffix("_s").removesuffix("_u")
        if op.endswith("_u"):
            x = [unsigned(value, bits) for value in x]
        if stem in ARITHMETIC:
            return [signed(ARITHMETIC[stem](*x), bits)]
        if stem in COMPARISONS:
            return [-COMPARISONS[stem](*x)]
        match op:
            case "integer":
                return [step["value"]]
            case "truncate":
                return [signed(x[0], bits)]
            case "zero_extend":
                return [signed(unsigned(x[0], bits), 64)]
            case "select":
                return [x[1] if x[0] else x[2]]
            case "alloc":
                return [allocate(x, size)]
            case "constant":
                return [Array(self.constants[step["index"]].storage, list(x), size)]
            case "write":
                words = (unsigned(value, 8 * size).to_bytes(size, "little") for value in x)
                return [allocate([len(x)], size, b"".join(words))]
            case "reshape":
                return [Array(x[0].storage, list(x[1:]), x[0].element_size)]
            case "dim":
                return [x[0].shape[step["index"]]]
            case "read":
                element = x[0].storage[x[1] * x[0].element_size :][: x[0].element_size]
                return [signed(int.from_bytes(element, "little"), bits)]
            case "copy":
                source, start, destination, offset, length = x
                destination.storage[offset:][:length] = source.storage[start:][:length]
            case "launch":
                self.launch(step["index"], x[:3], x[3:])
            case "clear_log":
                x[0].storage[:4] = 0
            case "print_log":
                print_log(x[0], step["formats"])
            case "assert" if not x[0]:
                raise CallFailed(step["message"])
            case "if":
                return self.run(step["blocks"][0 if x[0] else 1])
            case "while":
                while (head := self.run(step["blocks"][0], x))[0]:
                    x = self.run(step["blocks"][1], head[1:])
                return head[1:]
        return []

    def launch(self, index, counts, operands):
        if 0 in counts:
            return
        kernel = self.variant["kernels"][index]
        buffers = [
            array.storage[binding.get("offset", 0) :][: binding.get("size")]
            for binding, array in zip(kernel["bindings"], operands)
        ]
        words = [unsigned(value, 32) for value in operands[len(buffers) :]]
        status = np.zeros(16, np.uint8)
        if "assertions" in kernel:
            buffers.append(status)
        self.kernels(index).launch(counts, buffers, words)
        if code := status.view(np.uint32)[0]:
            raise CallFailed(kernel["assertions"][code - 1])
