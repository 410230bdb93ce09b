"""Builds bundles by hand, so that the runtime is tested without the compiler."""

import contextlib
import functools
import io
import itertools
import json
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import unittest

import numpy as np

ADD, CHECK, FEATURES = range(3)
READ, WRITE = {"access": "read"}, {"access": "write"}

# Whether scripts/test-windows has put the tools for Windows on the PATH.
WINDOWS = "TOSPIRV_WINE_TOOLS" in os.environ
posix_only = unittest.skipIf(WINDOWS, "Windows has no such thing, or Wine does not show it")
windows_only = unittest.skipUnless(WINDOWS, "this is particular to Windows")


def native(path):
    """A path as the tool spells it when it has joined the parts itself."""
    return path.replace("/", "\\") if WINDOWS else path


def copy_tool(name, directory):
    """Returns the path of the copy."""
    if WINDOWS:
        shutil.copy(shutil.which(name) + ".exe", directory)
    return shutil.copy(shutil.which(name), directory)


def kernel(name, **fields):
    return {
        "name": name,
        "file": f"{name}.spv",
        "entry_point": "main",
        "spirv_version": "1.3",
        "capabilities": ["Shader"],
        "workgroup_size": [1, 1, 1],
        **fields,
    }


def kernels():
    """The kernels ADD and CHECK."""
    return [
        kernel(
            "add",
            workgroup_size=[64, 1, 1],
            bindings=[dict(READ), dict(READ), dict(WRITE)],
            push_constants=["index", "i32"],
        ),
        kernel("check", bindings=[READ], assertions=["first message", "second message"]),
    ]


@functools.cache
def compile_kernel(name):
    source = pathlib.Path(__file__).with_name("kernels") / f"{name}.comp"
    with tempfile.NamedTemporaryFile() as binary:
        command = ["glslangValidator", "--quiet", "--target-env", "vulkan1.1"]
        subprocess.run([*command, source, "-o", binary.name], check=True)
        return binary.read()


def parameter(text):
    """Parses a type such as "2x?xi32", after "mutable " if it is."""
    *sizes, element = re.split(r"(?<=[\d?])x", text.removeprefix("mutable "))
    return {
        "type": element,
        "shape": [None if size == "?" else int(size) for size in sizes],
        "mutable": text.startswith("mutable "),
    }


class Value(int):
    """A value's number. A plain int as an operand stands for that integer."""


class Function:
    def __init__(self, *arguments, name="main"):
        self.numbers = itertools.count()
        self.arguments = self.values(len(arguments))
        self.block = {"arguments": self.arguments, "steps": []}
        self.json = {"name": name, "arguments": list(map(parameter, arguments)), "body": self.block}

    def values(self, count):
        return [Value(next(self.numbers)) for _ in range(count)]

    def operands(self, values):
        return [v if isinstance(v, Value) else self.step("integer", value=v) for v in values]

    def step(self, op, *operands, results=1, **fields):
        step = {"op": op, "operands": self.operands(operands), "results": self.values(results)}
        self.block["steps"].append(step | fields)
        return step["results"][0] if results == 1 else step["results"]

    def nested(self, count, build):
        """Returns the block whose results `build` gives for `count` arguments."""
        outer, block = self.block, {"arguments": self.values(count), "steps": []}
        self.block = block
        block["results"] = self.operands(build(*block["arguments"]))
        self.block = outer
        return block

    def branch(self, condition, first, second):
        blocks = [self.nested(0, first), self.nested(0, second)]
        return self.step("if", condition, results=len(blocks[0]["results"]), blocks=blocks)

    def repeat(self, count, initial, body):
        """Returns the value after `count` times `value = body(index, value)`."""
        blocks = [
            self.nested(2, lambda i, v: [self.step("lt_s", i, count), i, v]),
            self.nested(2, lambda i, v: [self.step("add", i, 1, bits=64), body(i, v)]),
        ]
        return self.step("while", 0, initial, results=2, blocks=blocks)[1]

    def read(self, array, position=0):
        return self.step("read", array, position, bits=32)

    def add(self, a, b, addend=0, into=None):
        """Returns a + b + addend, for 1-D arrays of i32."""
        count = self.step("dim", a, index=0)
        groups = self.step("div_u", self.step("add", count, 63, bits=64), 64, bits=64)
        c = self.step("alloc", count, element_size=4) if into is None else into
        self.step("launch", groups, 1, 1, a, b, c, count, addend, index=ADD, results=0)
        return c

    def returns(self, *results):
        """Takes pairs of a value and its type."""
        self.block["results"] = [value for value, _ in results]
        self.json["results"] = [parameter(text) for _, text in results]
        return self


def identity(*types):
    f = Function(*types)
    return f.returns(*zip(f.arguments, types, strict=True))


class Bundle:
    def __init__(self, *functions, constants=()):
        self.kernels = kernels()
        self.files = {f"{i}.bin": array.tobytes() for i, array in enumerate(constants)}
        self.variant = {
            "target": {},
            "kernels": self.kernels,
            "functions": [function.json for function in functions],
        }
        self.manifest = {
            "format_version": 1,
            "constants": [{"file": name, "size": len(data)} for name, data in self.files.items()],
            "variants": [self.variant],
        }

    def write(self, directory):
        directory.mkdir(exist_ok=True)
        for k in self.kernels:
            (directory / f"{k['name']}.spv").write_bytes(compile_kernel(k["name"]))
        for name, data in self.files.items():
            (directory / name).write_bytes(data)
        (directory / "manifest.json").write_text(json.dumps(self.manifest))
        return directory


def npy(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, np.asanyarray(array), **options)
    return stream.getvalue()


class TestCase(unittest.TestCase):
    """Runs each test in a new working directory."""

    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))

    def tool(self, *arguments, **options):
        """Runs tospirv-run. A function or bundle is the program; an array or bytes, an input."""
        command = ["tospirv-run"]
        for argument in arguments:
            if isinstance(argument, Function):
                argument = Bundle(argument)
            if isinstance(argument, Bundle):
                argument = argument.write(pathlib.Path("bundle"))
            if isinstance(argument, np.ndarray):
                argument = npy(argument)
            if isinstance(argument, bytes):
                path = pathlib.Path(f"input{len(command)}.npy")
                path.write_bytes(argument)
                argument = f"--input={path}"
            command.append(argument)
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def lines(self, *arguments, **options):
        done = self.tool(*arguments, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.splitlines()

    def gives(self, expected, *arguments):
        """Checks the output files against `expected`, and returns the printed lines."""
        lines = self.lines(*arguments, *(f"--output=r{i}.npy" for i in range(len(expected))))
        for i, array in enumerate(expected):
            np.testing.assert_array_equal(np.load(f"r{i}.npy"), array, strict=True)
        return lines

    def benchmark(self, expected, *arguments):
        return json.loads(self.gives(expected, *arguments, "--benchmark=2")[-1])

    def refuses(self, message, *arguments, **options):
        with self.subTest(message):
            done = self.tool(*arguments, **options)
            self.assertIn(message, done.stderr, done.stdout)
            self.assertEqual((done.returncode, done.stdout), (1, ""))


def i32(values):
    return np.array(values, np.int32)
