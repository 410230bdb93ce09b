"""A generated function, with its inputs and what it must give."""

import dataclasses

import numpy as np

from scalars import FLOATS, STORED, signed


def to_stored(array, element):
    return np.asarray(array if element in FLOATS else signed(array, element)).astype(
        STORED[element]
    )


def indent(lines):
    return [f"  {line}" for line in lines]


@dataclasses.dataclass
class Program:
    """`text` is a function `@main`. Its outputs are its results, and then its memref arguments."""

    text: str
    inputs: list
    expected: list
    made: list

    @staticmethod
    def build(choices, arguments, results, lines, inputs, expected):
        head = f"func.func @main({', '.join(arguments)}) -> ({', '.join(results)}) {{"
        return Program("\n".join([head, *indent(lines), "}\n"]), inputs, expected, choices.made)

    @property
    def size(self):
        return self.text.count("\n"), sum(array.size for array in self.inputs), len(self.text)

    def find_fault(self, outputs):
        for number, (got, want) in enumerate(zip(outputs, self.expected, strict=True)):
            if got.shape != want.shape:
                return f"output {number} has the shape {got.shape}, not {want.shape}"
            if len(bad := np.argwhere(np.atleast_1d(got != want))):
                at = tuple(bad[0][: got.ndim])
                return f"output {number} has {got[at]} at {at}, not {want[at]}"
        return None

    def as_test(self, heading):
        """Returns a file for test/programs."""
        names = {np.dtype(code): name for name, code in STORED.items()}
        lines = [f"// {line}" for line in heading] + ["//"]
        for array in self.inputs:
            numbers = " ".join(str(int(number)) for number in array.flat) or "0"
            type_ = "x".join([*map(str, array.shape), names[array.dtype]])
            lines.append(f"// INPUT: {type_} values {numbers}")
        return "\n".join([*lines, "// TOLERANCE: exact", "// ALLOW-TRIVIAL", self.text])
