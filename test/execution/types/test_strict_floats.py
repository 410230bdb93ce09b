"""Floats round where the program rounds, and pass on NaN, infinity and the sign of zero.

Usage: test_strict_floats.py [TYPE,... RUNNER [ARGUMENT]...]

Each case is a formula that a driver's compiler is tempted to simplify. It is built both as MLIR
and with numpy, and the results must have the same bits, except that any NaN will do for another.
The runner is tospirv-run, or one that takes the same arguments. By default it is tospirv-run for
the device, which has the execution modes for floats, and for two targets that lack them.
"""

import itertools
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

DTYPES = {"i1": "?", "i32": "i4", "i64": "i8", "f16": "f2", "f32": "f4", "f64": "f8"}
EDGES = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, -2.5, 0.1, 2049.0, 60000.0, np.inf, -np.inf, np.nan]
# Each rounds up, or ties, in some narrower type. The last ties in f16 only after a first rounding.
INEXACT = [1 / 3, -0.7, 2051.0, 65519.0, 65520.0, 1e-9, 3e-6, 2**24 + 3, 1e300, 2049 + 2**-30]
# These round to zero in f32, even on a device that flushes subnormals.
TINY = [1e-300, -1e-46]
INTEGERS = [0, 5, 2049, 2051, 2**24 + 1, 2**24 + 3, -123456789, 2**31 - 200]
LONGS = [2**40 + 2**16 + 1, 2**53 + 3, -(2**60 + 2**36 + 1), 2**47 - 1, -(2**47) - 2**23 - 1]

lines = []
names = (f"%v{n}" for n in itertools.count())


class Value:
    """An MLIR value, and what it must hold in each invocation."""

    def __init__(self, text, type, data):
        self.name, self.type = next(names), type
        self.data = np.asarray(data).astype(DTYPES[type])
        lines.append(f"{self.name} = {text}")

    def like(self, other):
        if isinstance(other, Value):
            return other
        number = np.array(other, DTYPES[self.type])
        bits = number.view(f"u{number.itemsize}")
        return Value(f"arith.constant {int(bits):#x} : {self.type}", self.type, number)

    def apply(self, op, function, *others, type=None):
        operands = [self, *map(self.like, others)]
        text = f"{op} {', '.join(x.name for x in operands)} : {self.type}"
        return Value(text, type or self.type, function(*(x.data for x in operands)))

    def cast(self, op, type, data=None):
        text = f"arith.{op} {self.name} : {self.type} to {type}"
        return Value(text, type, self.data if data is None else data)

    def to(self, type):
        """Converts between floats."""
        if type == self.type:
            return self
        return self.cast("extf" if int(type[1:]) > int(self.type[1:]) else "truncf", type)

    def test(self, predicate, function, other):
        return self.apply(f"arith.cmpf {predicate},", function, other, type="i1")

    def select(self, a, b):
        text = f"arith.select {self.name}, {a.name}, {b.name} : {a.type}"
        return Value(text, a.type, np.where(self.data, a.data, b.data))

    def __add__(self, other):
        return self.apply("arith.addf", np.add, other)

    def __sub__(self, other):
        return self.apply("arith.subf", np.subtract, other)

    def __mul__(self, other):
        return self.apply("arith.mulf", np.multiply, other)

    def __truediv__(self, other):
        return self.apply("arith.divf", np.divide, other)

    def __neg__(self):
        return self.apply("arith.negf", np.negative)


def repeat_twice(start, step):
    """A loop that a driver unrolls, and so finds the value that it starts from."""
    carried = Value("", start.type, start.data)
    result = next(names)
    lines[-1] = (
        f"{result} = scf.for %n = %c0 to %c2 step %c1 "
        f"iter_args({carried.name} = {start.name}) -> {start.type} {{"
    )
    once = step(carried)
    lines.append(f"scf.yield {once.name} : {start.type} }}")
    # The second round is only for its data.
    count = len(lines)
    twice = step(once)
    del lines[count:]
    twice.name = result
    return twice


def look_up_zero(x):
    table = f"memref<2x{x.type}>"
    base = next(names)
    lines.append(f"{base} = memref.get_global @table : {table}")
    return Value(f"memref.load {base}[%c0] : {table}", x.type, 0)


def maximum(x, y):
    return np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y))


def fma(x, y, z):
    return x.apply("math.fma", lambda a, b, c: a * b + c, y, z)


def is_less(x, y):
    return x.test("olt", np.less, y)


def choose(condition, x):
    """Turns a truth value into a float, so that it is stored like the others."""
    return condition.select(x.like(2), x.like(3))


def only_edges(x):
    """Replaces the numbers for which a function's result need not be exact."""
    size = x.apply("math.absf", np.abs)
    return is_less(size, np.inf).select(size.test("oeq", np.equal, 0).select(x, x.like(0)), x)


def get_identities():
    cases = {}
    for number in (0.0, -0.0, 1.0, -1.0, np.inf, np.nan):
        for name in ("__add__", "__sub__", "__mul__", "__truediv__"):
            cases[f"x {name} {number}"] = lambda x, y, f=name, c=number: getattr(x, f)(c)
        cases[f"{number} - x"] = lambda x, y, c=number: x.like(c) - x
    for name, function in {
        "oeq": np.equal,
        "une": np.not_equal,
        "ole": np.less_equal,
        "ult": lambda a, b: ~(a >= b),
        "uno": lambda a, b: np.isnan(a) | np.isnan(b),
    }.items():
        test = name, function
        cases[f"x {name} x"] = lambda x, y, t=test: choose(x.test(*t, x), x)
        cases[f"x {name} inf"] = lambda x, y, t=test: choose(x.test(*t, np.inf), x)
        cases[f"x - y {name} 0"] = lambda x, y, t=test: choose((x - y).test(*t, 0), x)
    for name in ("isnan", "isinf", "isfinite"):
        test = f"math.{name}", getattr(np, name)
        cases[name] = lambda x, y, t=test: choose(x.apply(*t, type="i1"), x)
    for name in ("floor", "ceil", "trunc", "roundeven", "absf"):
        function = getattr(np, {"roundeven": "rint", "absf": "abs"}.get(name, name))
        cases[name] = lambda x, y, n=name, f=function: x.apply(f"math.{n}", f)
    for name in ("exp", "exp2", "expm1", "sqrt", "log", "tanh"):
        cases[name] = lambda x, y, n=name: only_edges(x).apply(f"math.{n}", getattr(np, n))
    return cases | {
        "rsqrt": lambda x, y: only_edges(x).apply("math.rsqrt", lambda a: 1 / np.sqrt(a)),
        "x * y": lambda x, y: x * y,
        "x * 10 - y": lambda x, y: x * 10 - y,
        "x * y - x * y": lambda x, y: x * y - y * x,
        "x + y - y": lambda x, y: x + y - y,
        "x - x": lambda x, y: x - x,
        "x + -x": lambda x, y: x + -x,
        "x / x": lambda x, y: only_edges(x) / only_edges(x),
        "0 / x": lambda x, y: x.like(0) / x,
        "-(x - y)": lambda x, y: -(x - y),
        "fma(x, 0, y)": lambda x, y: fma(x, 0, y),
        "fma(x, 2, 0)": lambda x, y: fma(x, 2, 0),
        "max(x, 0)": lambda x, y: x.apply("arith.maximumf", maximum, 0),
        "max(x, -inf)": lambda x, y: x.apply("arith.maximumf", maximum, -np.inf),
        "max(x, y)": lambda x, y: x.apply("arith.maximumf", maximum, y),
        "maxnum(x, 3)": lambda x, y: x.apply("arith.maxnumf", np.fmax, 3),
        "x < y ? x : y": lambda x, y: is_less(x, y).select(x, y),
        "x * mask": lambda x, y: x * is_less(y, 0).cast("uitofp", x.type),
        "x * (c ? 0 : 1)": lambda x, y: x * is_less(y, 0).select(x.like(0), x.like(1)),
        "x * table[0]": lambda x, y: x * look_up_zero(x),
        "sum from 0": lambda x, y: repeat_twice(x.like(0), lambda total: total + x),
        "product from 0": lambda x, y: repeat_twice(x.like(0), lambda total: total * x),
        "x * (2 - 1 - 1)": lambda x, y: x * repeat_twice(x.like(2), lambda total: total - 1),
    }


def get_conversions(type, types):
    def through_integer(x, y):
        small = is_less(x.apply("math.absf", np.abs), 1e4).select(x, x.like(-0.5))
        return small.cast("fptosi", "i32").cast("sitofp", type)

    cases = {"through i32": through_integer}
    for narrow in types:
        if int(narrow[1:]) < int(type[1:]):
            cases[f"to {narrow}"] = lambda x, y, t=narrow: x.to(t)
            cases[f"through {narrow}"] = lambda x, y, t=narrow: x.to(t).to(type)
            cases[f"x - {narrow}(x)"] = lambda x, y, t=narrow: x - x.to(t).to(type)
    return cases


def get_integer_conversions(type, types):
    def convert_unsigned(x, target):
        return x.cast("uitofp", target, x.data.view(f"u{x.data.itemsize}"))

    cases = {"through f32": lambda x, y: x.cast("sitofp", "f32").cast("fptosi", type)}
    for target in types:
        cases[f"sitofp {target}"] = lambda x, y, t=target: x.cast("sitofp", t)
        cases[f"uitofp {target}"] = lambda x, y, t=target: convert_unsigned(x, t)
    return cases


def check(runner, type, numbers, cases):
    """Runs `cases` on every pair of `numbers`. Returns whether all are right."""
    lines.clear()
    pairs = np.array(list(itertools.product(numbers, numbers))).T.astype(DTYPES[type])
    count = pairs.shape[1]
    inputs = f"memref<2x{count}x{type}>"
    results = {}
    for name, case in cases.items():
        # Loads of its own keep one case from changing how the driver sees another.
        x, y = (Value(f"memref.load %in[%c{n}, %i] : {inputs}", type, pairs[n]) for n in (0, 1))
        results[name] = case(x, y)

    groups = {}
    for name, result in results.items():
        groups.setdefault(result.type, []).append(name)
    outputs = {t: f"memref<{len(group)}x{count}x{t}>" for t, group in groups.items()}
    for t, group in groups.items():
        for row, name in enumerate(group):
            lines.append(f"%{t}_{row} = arith.constant {row} : index")
            lines.append(f"memref.store {results[name].name}, %{t}[%{t}_{row}, %i] : {outputs[t]}")
    table = "dense<[0.0, 1.0]>" if type[0] == "f" else "dense<0>"
    body = "\n".join(lines)
    program = f"""
    memref.global "private" constant @table : memref<2x{type}> = {table}
    func.func @main(%in: {inputs}, {", ".join(f"%{t}: {out}" for t, out in outputs.items())}) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %count = arith.constant {count} : index
      scf.parallel (%i) = (%c0) to (%count) step (%c1) {{
        {body}
      }}
      return
    }}"""

    arrays = [pairs, *(np.zeros((len(group), count), DTYPES[t]) for t, group in groups.items())]
    with tempfile.TemporaryDirectory() as scratch:
        source = pathlib.Path(scratch, "program.mlir")
        source.write_text(program)
        paths = [pathlib.Path(scratch, f"{n}.npy") for n in range(len(arrays))]
        for path, array in zip(paths, arrays):
            np.save(path, array)
        files = [f"--{flag}={path}" for flag in ("input", "output") for path in paths]
        subprocess.run([*runner, source, *files], check=True)
        arrays = [np.load(path) for path in paths[1:]]

    is_right = True
    for group, array in zip(groups.values(), arrays, strict=True):
        for name, got in zip(group, array, strict=True):
            want = np.broadcast_to(results[name].data, got.shape)
            is_same = (got == want) & (np.signbit(got) == np.signbit(want))
            wrong = np.flatnonzero(~(is_same | np.isnan(got) & np.isnan(want)))
            for n in wrong[:1]:
                print(f"{type}: {name} of {pairs[:, n]} gives {got[n]!r}, expected {want[n]!r}")
                is_right = False
    return is_right


def check_all(types, runner):
    runs = [(type, EDGES, get_identities()) for type in types]
    runs += [(type, EDGES + INEXACT + TINY, get_conversions(type, types)) for type in types]
    runs += [
        (type, numbers, get_integer_conversions(type, types))
        for type, numbers in (("i32", INTEGERS), ("i64", INTEGERS + LONGS))
    ]
    outcomes = [check(runner, *run) for run in runs]
    return all(outcomes)


def main():
    np.seterr(all="ignore")
    if len(sys.argv) > 1:
        return 0 if check_all(sys.argv[1].split(","), sys.argv[2:]) else 1
    with tempfile.NamedTemporaryFile("w", suffix=".json") as target:
        print(
            '{"capabilities": ["Shader", "Float16", "Float64", "Int64"]}', file=target, flush=True
        )
        choices = [[], ["--target=vulkan-minimal"], [f"--target={target.name}"]]
        outcomes = [check_all(["f16", "f32", "f64"], ["tospirv-run", *flags]) for flags in choices]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
