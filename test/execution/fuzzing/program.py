"""A generated function, with its inputs and what it must give."""

import dataclasses

import numpy as np

from block import indent, listed, types
from cells import is_inexact, mismatches, numbers
from context import FAULTS
from elements import STORED

WRITABLE = " {bufferization.writable = true}"


@dataclasses.dataclass
class Array:
    element: str
    cells: np.ndarray
    is_given_up: bool = False

    @property
    def stored(self):
        return np.asarray(numbers(self.cells, self.element)).astype(STORED[self.element])

    def find_difference(self, got):
        if got.shape != self.cells.shape:
            return f"has the shape {got.shape}, not {self.cells.shape}"
        with np.errstate(all="ignore"):
            bad = np.argwhere(np.atleast_1d(mismatches(got, self.cells, self.element)))
        if not len(bad):
            return None
        at = tuple(bad[0][: got.ndim])
        want, slack = numbers(self.cells, self.element)[at], self.cells["slack"][at]
        return f"has {got[at].item()} at {at}, not {want}" + f" to within {slack}" * bool(slack)


@dataclasses.dataclass
class Program:
    """`text` is a function `@main`. Its outputs are its results, or else its memref arguments.

    A program that faults may end with an error. It must if an output depends on the fault, and
    `expected_with_garbage` finds that out: there, a faulting op gives garbage in place of zeros.
    """

    text: str
    inputs: list
    expected: list
    traits: set
    made: list
    expected_with_garbage: list = dataclasses.field(default_factory=list)
    contents: dict = dataclasses.field(default_factory=dict)  # What it leaves in its globals.
    second_call: "Program | None" = None

    @staticmethod
    def build(context, arguments, results, lines, expected):
        declared = listed(
            f"{each.name}: {each.type}" + WRITABLE * getattr(each, "is_writable", False)
            for each in arguments
        )
        head = f"func.func @main({declared}) -> ({types(results)}) {{"
        inputs = [Array(each.element, each.array) for each in arguments]
        text = "\n".join([head, *indent(lines), "}\n"])
        return Program(text, inputs, expected, context.traits, context.choices.made)

    @property
    def size(self):
        return self.text.count("\n"), sum(each.cells.size for each in self.inputs), len(self.text)

    @property
    def may_fail(self):
        return bool(self.traits & FAULTS)

    @property
    def must_fail(self):
        pairs = zip(self.expected, self.expected_with_garbage)
        return any(b.find_difference(a.stored) for a, b in pairs)

    @property
    def exact_share(self):
        """How much of the outputs must be right in every bit."""
        inexact = np.concatenate([np.ravel(is_inexact(each.cells)) for each in self.expected])
        return 1 - inexact.mean() if inexact.size else 1

    def find_fault(self, outputs):
        if self.must_fail:
            return "no error, though an output depends on a fault"
        for number, (got, want) in enumerate(zip(outputs, self.expected, strict=True)):
            if difference := want.find_difference(got):
                return f"output {number} {difference}"
        return None

    def as_test(self, heading):
        """Returns a file for test/execution/programs."""
        lines = [f"// {line}" for line in heading] + ["//"]
        for each in self.inputs:
            values = np.ravel(numbers(each.cells, each.element)).tolist() or [0]
            type_ = "x".join([*map(str, each.cells.shape), each.element])
            lines.append(f"// INPUT: {type_} values {' '.join(map(str, values))}")
        lines += ["// TOLERANCE: exact"] * (self.exact_share == 1)
        return "\n".join([*lines, "// ALLOW-TRIVIAL", self.text])
