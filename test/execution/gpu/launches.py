"""Follows a bundle's schedule for given shapes, to find what it launches.

docs/bundle-format.md defines the steps. An array is only its shape here, so a schedule that reads
an element cannot be followed.
"""

import dataclasses
import math
import operator


@dataclasses.dataclass(frozen=True)
class Launch:
    kernel: int
    counts: tuple[int, ...]
    push_constants: tuple[int, ...]
    elements: tuple[int, ...] = ()  # Of each binding's array.


def wrap(value, bits):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def divide(a, b):
    """Rounds toward zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# A step's name is one of these, perhaps with "_s" or "_u".
ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": divide,
    "rem": lambda a, b: a - divide(a, b) * b,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda a, b: a << min(b % (1 << 64), 64),
    "shr": lambda a, b: a >> min(b % (1 << 64), 64),
    "min": min,
    "max": max,
    "eq": lambda a, b: -(a == b),
    "ne": lambda a, b: -(a != b),
    "lt": lambda a, b: -(a < b),
    "le": lambda a, b: -(a <= b),
    "truncate": lambda a: a,
}


def make_launch(variant, index, operands):
    kernel = variant["kernels"][index]
    bindings, push_constants = (len(kernel.get(n, [])) for n in ("bindings", "push_constants"))
    counts, arrays, integers = operands[:3], operands[3:][:bindings], operands[3 + bindings :]
    elements = tuple(map(math.prod, arrays))
    return Launch(index, tuple(counts), tuple(integers[:push_constants]), elements)


def find_launches(variant, function, shapes):
    """Returns the distinct launches of one call, in their order."""
    launches = {}

    def run(block, arguments, outer):
        values = outer | dict(zip(block.get("arguments", []), arguments, strict=True))
        for step in block.get("steps", []):
            results = run_step(step, [values[each] for each in step.get("operands", [])], values)
            values.update(zip(step.get("results", []), results, strict=True))
        return [values[each] for each in block.get("results", [])]

    def run_step(step, operands, values):
        op, bits = step["op"], step.get("bits", 64)
        if arithmetic := ARITHMETIC.get(op.removesuffix("_s").removesuffix("_u")):
            if op.endswith("_u"):
                operands = [each % (1 << bits) for each in operands]
            return [wrap(arithmetic(*operands), bits)]
        match op:
            case "integer":
                return [step["value"]]
            case "zero_extend":
                return [wrap(operands[0] % (1 << bits), 64)]
            case "select":
                return [operands[1] if operands[0] else operands[2]]
            case "alloc" | "constant":
                return [operands]
            case "write":
                return [[len(operands)]]
            case "reshape":
                return [operands[1:]]
            case "dim":
                return [operands[0][step["index"]]]
            case "buffer_range":
                return [variant["target"]["limits"]["storage_buffer_range"]]
            case "if":
                return run(step["blocks"][0 if operands[0] else 1], [], values)
            case "while":
                before, after = step["blocks"]
                while (passed := run(before, operands, values))[0]:
                    operands = run(after, passed[1:], values)
                return passed[1:]
            case "call":
                return run(variant["procedures"][step["index"]]["body"], operands, {})
            case "launch":
                launch = make_launch(variant, step["index"], operands)
                if all(launch.counts):
                    launches[launch] = None
                return []
            case "assert" if not operands[0]:
                raise ValueError(f"the call would fail: {step['message']}")
            case "assert" | "copy" | "clear_log" | "print_log":
                return []
        raise NotImplementedError(f"the schedule has a step '{op}'")

    run(function["body"], shapes, {})
    return list(launches)
