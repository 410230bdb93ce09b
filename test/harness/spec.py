"""Reads the comment lines that describe a program's inputs and tolerance."""

import dataclasses
import pathlib
import re
import zlib
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]

DTYPES = {
    "i1": np.bool_,
    "index": np.int64,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
    **{f"si{bits}": np.dtype(f"int{bits}").type for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}").type for bits in (8, 16, 32, 64)},
}


class BrokenProgram(Exception):
    """The test program, not the compiler under test, is at fault."""


@dataclasses.dataclass
class Tolerance:
    exact: bool = False
    rtol: float | None = None  # None: the default for the element type.
    atol: float = 0.0


@dataclasses.dataclass
class Case:
    name: str
    inputs: list[str]


@dataclasses.dataclass
class Program:
    path: pathlib.Path
    text: str
    function: str = "main"
    reference: str | None = None  # None: the function itself.
    # Python for the outputs, if stock MLIR cannot compute them; see references.py.
    statements: list[str] = dataclasses.field(default_factory=list)
    formulas: list[str] = dataclasses.field(default_factory=list)
    cases: list[Case] = dataclasses.field(default_factory=list)
    tolerance: Tolerance = dataclasses.field(default_factory=Tolerance)
    allow_trivial: bool = False


def parse_tolerance(text):
    if text == "exact":
        return Tolerance(exact=True)
    tolerance = Tolerance()
    for word in text.split():
        match = re.fullmatch(r"(rtol|atol)=(\d[\d.]*(?:e[-+]?\d+)?)", word)
        if not match:
            raise BrokenProgram(f"bad TOLERANCE: {text}")
        setattr(tolerance, match[1], float(match[2]))
    return tolerance


def load(path: pathlib.Path) -> Program:
    program = Program(path, path.read_text())
    program.statements = re.findall(r"^// NUMPY:(.*)$", program.text, re.M)
    program.formulas = re.findall(r"^// EXPECT: *(.*)$", program.text, re.M)
    directive = r"^// (CASE\b|INPUT:|TOLERANCE:|FUNCTION:|REFERENCE:|ALLOW-TRIVIAL\b)(.*)$"
    for key, rest in re.findall(directive, program.text, re.M):
        rest = rest.strip()
        if key == "CASE":
            name = re.sub(r"\W+", "_", rest.lstrip(": "))
            program.cases.append(Case(name or str(len(program.cases)), []))
        elif key == "INPUT:":
            if not program.cases:
                program.cases.append(Case("default", []))
            program.cases[-1].inputs.append(rest)
        elif key == "TOLERANCE:":
            program.tolerance = parse_tolerance(rest)
        elif key == "FUNCTION:":
            program.function = rest
        elif key == "REFERENCE:":
            program.reference = rest
        else:
            program.allow_trivial = True
    if not program.cases:
        program.cases.append(Case("default", []))
    return program


def make_input(line, rng, directory):
    type_text, kind, *words = line.split()
    match = re.fullmatch(r"((?:\d+x)*)([\w<>]+)", type_text)
    shape = tuple(int(size) for size in match[1].split("x")[:-1])
    dtype = DTYPES[match[2]]
    if np.issubdtype(dtype, np.complexfloating):
        part = match[2].removeprefix("complex<").removesuffix(">")
        pairs = make_input(" ".join([f"{match[1]}2x{part}", kind, *words]), rng, directory)
        return pairs.view(dtype).reshape(shape)
    count = int(np.prod(shape, dtype=np.int64))
    if kind == "uniform":
        data = rng.uniform(float(words[0]), float(words[1]), count)
    elif kind == "normal":
        data = rng.normal(float(words[0]), float(words[1]), count)
    elif kind == "ints":
        data = rng.integers(int(words[0]), int(words[1]), count, endpoint=True)
    elif kind == "choice":
        data = rng.choice(np.array([float(word) for word in words]), count)
    elif kind == "bernoulli":
        data = rng.random(count) < float(words[0])
    elif kind == "permutation":
        data = rng.permutation(count)
    elif kind == "values":
        number = float if np.issubdtype(dtype, np.floating) else int
        data = np.array([number(word) for word in words])
        if len(words) == 1:
            data = np.repeat(data, count)
    elif kind == "file":
        data = np.load(directory / words[0])
    else:
        raise ValueError(f"unknown distribution '{kind}'")
    return data.astype(dtype).reshape(shape)


def make_inputs(program: Program, case: Case, seed: int) -> list[Array]:
    """The same seed, file name and case name always give the same arrays."""
    salt = zlib.crc32(f"{program.path.stem}/{case.name}".encode())
    arrays = []
    for position, line in enumerate(case.inputs):
        rng = np.random.default_rng([seed, salt, position])
        try:
            arrays.append(make_input(line, rng, program.path.parent))
        except (ValueError, KeyError, IndexError, TypeError, OSError) as error:
            raise BrokenProgram(f"bad INPUT: {line} ({error})") from error
    return arrays
