"""Chooses where a program's right results come from: stock MLIR, or formulas in its comments."""

import re
import textwrap

import numpy as np

from oracle import Oracle
from spec import Array, BrokenProgram, Program


class Formulas:
    """Runs the `// NUMPY:` lines of a program, and evaluates its `// EXPECT:` lines."""

    def __init__(self, program: Program) -> None:
        header = re.search(rf"func\.func @{re.escape(program.function)}\(([^)]*)", program.text)
        if not header:
            raise BrokenProgram(f"no function @{program.function}")
        self.names = re.findall(r"%(\w+):", header[1])
        self.statements = textwrap.dedent("\n".join(program.statements))
        self.formulas = program.formulas
        self.num_outputs = len(self.formulas)

    def __call__(self, inputs: list[Array], heap_fill: int = 0) -> list[Array]:
        """As `Oracle.__call__`. Formulas read no fresh memory, so `heap_fill` has no effect."""
        if len(inputs) != len(self.names):
            raise BrokenProgram(f"{len(inputs)} inputs for {len(self.names)} arguments")
        scope = {"np": np} | {name: array.copy() for name, array in zip(self.names, inputs)}
        try:
            with np.errstate(all="ignore"):
                exec(self.statements, scope)
                return [np.array(eval(formula, scope), order="C") for formula in self.formulas]
        except Exception as error:
            raise BrokenProgram(f"bad NUMPY or EXPECT: {error!r}") from error


Reference = Formulas | Oracle


def make_reference(program: Program) -> Reference:
    """Returns what gives the outputs of `program` for a list of inputs."""
    if program.formulas:
        return Formulas(program)
    return Oracle(program.text, program.reference or program.function)
