"""Writes the bundles that pipelines.cpp loads to the directory given."""

import pathlib
import sys

from bundles import ADD, Bundle, Function, compile_kernel, i32


def double(function, array, kernel):
    result = function.add(array, array)
    function.block["steps"][-1]["index"] = kernel
    return result


def write(directory, numbers, has_functions=True):
    """`main(x)` adds 1 with the first kernel, and doubles with each other; the last, if x != 1."""
    main = Function("1xi32")
    value = main.add(main.arguments[0], main.step("constant", 1, element_size=4, index=0))
    for kernel in range(1, len(numbers) - 1):
        value = double(main, value, kernel)
    is_one = main.step("eq", main.read(main.arguments[0]), 1)
    result = main.branch(is_one, lambda: [value], lambda: [double(main, value, len(numbers) - 1)])
    bundle = Bundle(main.returns((result, "1xi32")), constants=[i32([1])])
    if not has_functions:
        bundle = Bundle()

    # The third word of a kernel names the tool that made it, and means nothing to a driver.
    code = compile_kernel("add")
    for number in numbers:
        bundle.files[f"k{number}.spv"] = code[:8] + number.to_bytes(4, "little") + code[12:]
    add, bundle.kernels = bundle.kernels[ADD], []
    bundle.variant["kernels"] = [add | {"name": f"k{n}", "file": f"k{n}.spv"} for n in numbers]
    bundle.write(directory)


folder = pathlib.Path(sys.argv[1])
folder.mkdir()
write(folder / "nine", range(9))
write(folder / "two", [10, 11])
write(folder / "bare", [10, 11], has_functions=False)
write(folder / "damaged", range(9))
(folder / "damaged/0.bin").write_bytes(b"")
