"""Writes the bundles that c-api.cpp loads to the directory given."""

import pathlib
import sys

from bundles import ADD, CHECK, Bundle, Function, i32

add = Function("?xi32", "?xi32", name="add")
add.returns((add.add(*add.arguments), "?xi32"))

accumulate = Function("mutable ?xi32", "?xi32", name="accumulate")
total, term = accumulate.arguments
accumulate.step("copy", accumulate.add(total, term), 0, total, 0, 4, results=0)
accumulate.returns()

count = Function(name="count")
state = count.step("constant", 1, element_size=4, index=0)
count.step("copy", count.add(state, state, 1), 0, state, 0, 4, results=0)
count.returns((state, "1xi32"))

check = Function("?xi32", name="check")
check.step("launch", 1, 1, 1, *check.arguments, index=CHECK, results=0)
check.returns()

peek = Function("?xi32", name="peek")
peek.returns((peek.step("write", peek.read(*peek.arguments), element_size=4), "1xi32"))

bits = Function("2xui32", name="bits")
bits.returns((*bits.arguments, "2xui32"))
signal = Function("1xcomplex<f32>", name="signal")
signal.returns((*signal.arguments, "1xcomplex<f32>"))

directory = pathlib.Path(sys.argv[1])
directory.mkdir(exist_ok=True)
bundle = Bundle(add, accumulate, count, check, peek, bits, signal, constants=[i32([0])])
bundle.write(directory / "plain")
bundle.kernels[ADD]["capabilities"] += ["Int64", "Int8"]
bundle.write(directory / "features")
bundle.kernels[ADD]["capabilities"].append("PhysicalStorageBufferAddresses")
bundle.kernels[ADD]["bindings"][0] = {"access": "read", "addressed": True}
bundle.write(directory / "addressed")
