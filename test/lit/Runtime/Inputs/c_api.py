"""Writes the bundles that the tests of the C API load to the directory given."""

import pathlib
import subprocess
import sys

import numpy as np

from bundles import ADD, CHECK, Bundle, Function, i32

VECTOR = "?xi32"
functions = []


def define(name, *arguments):
    functions.append(Function(*arguments, name=name))
    return functions[-1], *functions[-1].arguments


def check(f, flag):
    """A kernel fails with "first message" if the flag is 1, and with "second message" if 2."""
    f.step("launch", 1, 1, 1, flag, index=CHECK, results=0)


def constant(f, index, count):
    return f.step("constant", count, element_size=4, index=index)


def write(name, bundle):
    bundle.manifest["format_version"] = 2
    bundle.write(directory / name)


directory = pathlib.Path(sys.argv[1])
directory.mkdir(exist_ok=True)
for name in ("scatter", "writable", "greeting"):
    source = pathlib.Path(__file__).with_name(f"{name}.mlir")
    subprocess.run(["tospirv-compile", source, "-o", directory / name], check=True)

# In each function, an argument that follows the first may be longer than it.
f, a, b = define("add", VECTOR, VECTOR)
f.returns((f.add(a, b), VECTOR))

f, flag = define("check", VECTOR)
check(f, flag)
f.returns()

f, a, b, flag = define("checked_add", VECTOR, VECTOR, VECTOR)
check(f, flag)
f.returns((f.add(a, b), VECTOR))

# Only the first element changes.
f, total, term = define("accumulate", f"mutable {VECTOR}", VECTOR)
f.step("copy", f.add(total, term), 0, total, 0, 4, results=0)
f.returns()

f, total, term, flag = define("checked_increase", f"mutable {VECTOR}", VECTOR, VECTOR)
f.add(total, term, into=total)
check(f, flag)
f.returns()

f, a = define("double_in_place", VECTOR)
f.json["arguments"][0]["writable"] = True
f.returns((f.add(a, a, into=a), VECTOR))

# A global goes through 1, 3, 7 and so on.
(f,) = define("count")
state = constant(f, 0, 1)
f.step("copy", f.add(state, state, 1), 0, state, 0, 4, results=0)
f.returns((state, "1xi32"))

# In these three, the host reads an element.
f, a = define("peek", VECTOR)
f.returns((f.step("write", f.read(a), element_size=4), "1xi32"))

f, flag = define("require_zero", VECTOR)
f.step("assert", f.step("eq", f.read(flag), 0), message="host message", results=0)
f.returns()

f, a, times, flag = define("add_repeatedly", VECTOR, VECTOR, VECTOR)
check(f, flag)
f.returns((f.repeat(f.read(times), a, lambda _, value: f.add(value, a)), VECTOR))

# These two have temporaries that are as large as the argument.
f, a = define("times_seven", VECTOR)
twice = f.add(a, a)
thrice = f.add(twice, a)
f.returns((f.add(f.add(twice, thrice), twice), VECTOR))

f, a = define("first_times_three", VECTOR)
first = f.step("alloc", 1, element_size=4)
f.step("copy", f.add(f.add(a, a), a), 0, first, 0, 4, results=0)
f.returns((first, "1xi32"))

# It claims 2^power operations for each of its launches, which add the argument to itself.
f, a, times, power = define("claim", VECTOR, VECTOR, VECTOR)
counts = f.operands([f.step("shl", 1, f.read(power), bits=64), 0])
f.step("integer", value=0, description={"ops": "add", "shapes": "", "values": counts})
f.returns((f.repeat(f.read(times), a, lambda _, value: f.add(value, a)), VECTOR))

for name, text in [("bits", "2xui32"), ("signal", "1xcomplex<f32>")]:
    f, a = define(name, text)
    f.returns((a, text))

bundle = Bundle(*functions, constants=[i32([0])])
write("plain", bundle)
bundle.kernels[ADD]["capabilities"] += ["Int64", "Int8"]
write("features", bundle)
bundle.kernels[ADD]["capabilities"].append("PhysicalStorageBufferAddresses")
bundle.kernels[ADD]["bindings"][0] = {"access": "read", "addressed": True}
write("addressed", bundle)

# A constant of 20 MiB and one element, which counts from 1.
weights = np.arange(1, 5 * 2**20 + 2, dtype=np.int32)
(f,) = define("weights")
f.returns((constant(f, 0, weights.size), VECTOR))
f, flag = define("check", VECTOR)
check(f, flag)
f.returns()
write("large", Bundle(*functions[-2:], constants=[weights]))

# Its second constant is found to be damaged when the first is on its way to the device.
(f,) = define("main")
f.returns((constant(f, 0, 2**20), VECTOR), (constant(f, 1, 1), VECTOR))
bundle = Bundle(f, constants=[weights[: 2**20], i32([0])])
bundle.manifest["constants"][1]["checksum"] = 1
write("damaged", bundle)

# Constant i is i + 1. "gather" returns the first 600. The initializer adds the last 150 to one
# that starts as zeros, which "total" returns.
(f,) = define("gather")
gathered = f.step("alloc", 600, element_size=4)
for i in range(600):
    f.step("copy", constant(f, i, 1), 0, gathered, 4 * i, 4, results=0)
f.returns((gathered, VECTOR))
(f,) = define("total")
f.returns((constant(f, 750, 1), VECTOR))
bundle = Bundle(*functions[-2:], constants=[i32([i + 1]) for i in range(750)])
bundle.manifest["constants"].append({"size": 4})
f = Function()
value = total = constant(f, 750, 1)
for i in range(600, 750):
    value = f.add(value, constant(f, i, 1))
f.step("copy", value, 0, total, 0, 4, results=0)
bundle.variant["initializer"] = f.returns().block
write("many", bundle)
