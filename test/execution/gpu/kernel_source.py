"""Reads what each kernel computes from its ops on tensors, as the compiler prints them.

The limits depend on that: a kernel may have barriers for each of its reductions, and only an array
whose elements the program takes side by side can be accessed in full cache lines. Neither shows in
the SPIR-V, and neither depends on the strategy.
"""

import collections
import dataclasses
import re

COMPILER_FLAGS = [
    "--mlir-print-ir-before=tospirv-generate-code",
    "--mlir-print-local-scope",
    "--mlir-elide-elementsattrs-if-larger=16",
    "--mlir-disable-threading",
]


@dataclasses.dataclass
class KernelSource:
    reductions: int = 0
    # Whether it reduces two operands of which each has a parallel loop to itself, as a matmul and a
    # convolution do, and a matvec does not.
    is_product: bool = False
    # The bindings of the arrays that are gathered from, or taken with gaps.
    strided: set[int] = dataclasses.field(default_factory=set)


def has_gaps(view, line):
    """Whether the elements of a `memref.reinterpret_cast` lie in runs shorter than a cache line."""
    sizes, strides = (
        re.search(rf"{n}: \[(.*?)\]", view)[1].split(", ") for n in ("sizes", "strides")
    )
    width = re.search(r"[a-z](\d+)[,>]", view)
    element = max(int(width[1]) // 8, 1) if width else 4
    # A dimension with a dynamic size or stride is taken to be long, or far apart.
    known = [(int(s), size) for s, size in zip(strides, sizes) if s.lstrip("-").isdigit()]
    run, rest = 1, sum(size != "1" for size in sizes if size)
    for stride, size in sorted(known):
        if size != "1" and stride in (0, run):
            if not size.isdigit():
                return False
            run, rest = run * int(size) if stride else run, rest - 1
    return rest > 0 and run * element < line


def read_generic(text, arrays, source):
    maps = re.findall(r"affine_map<\(.*?\) -> \((.*?)\)>", text)
    iterators = re.findall(r'"(parallel|reduction)"', text)
    inputs = re.search(r" ins\((.*?) : ", text)
    inputs = inputs[1].split(", ") if inputs else []
    for value, results in zip(inputs, maps):
        if "*" in results.split(", ")[-1]:
            source.strided |= arrays[value]
    if "reduction" in iterators:
        source.reductions += 1
        parallel = {f"d{i}" for i, kind in enumerate(iterators) if kind == "parallel"}
        loops = [set(re.findall(r"d\d+", results)) & parallel for results in maps[: len(inputs)]]
        source.is_product |= any(a - b and b - a for a in loops for b in loops)
    return inputs


def read_kernel(text, line):
    source = KernelSource()
    # For each value, the bindings that it is a view of, or that it is computed from.
    arrays = collections.defaultdict(set)
    signature = re.search(r"@body\(.*", text)
    for binding, name in enumerate(
        re.findall(r"(%\w+): memref", signature[0] if signature else "")
    ):
        arrays[name] = {binding}
    for result, op, rest in re.findall(r"^ *(%\w+)(?::\d+)? = ([\w.]+)(.*)", text, re.M):
        operands = re.findall(r"%\w+", rest)[:1]
        if op == "linalg.generic":
            operands = read_generic(rest, arrays, source)
        elif op == "tospirv.merge_runs":
            # Where a workgroup reads its runs depends on their keys.
            inputs = re.search(r" of (.*) dimension", rest)[1].split(", ")
            source.strided |= set().union(*(arrays[each] for each in inputs))
        elif (
            op in ("tensor.extract", "memref.load")
            or (op == "memref.reinterpret_cast" and has_gaps(rest, line))
            or (op == "tensor.extract_slice" and not re.search(r"[ \[]1\] : ", rest))
        ):
            source.strided |= arrays[operands[0]]
        arrays[result] = set().union(*(arrays[each] for each in operands))
    # A scatter's keys decide where it writes, and its order where it reads.
    for updates, target, rest in re.findall(r"tospirv\.update (%\w+) into (%\w+)(.*)", text):
        source.strided |= arrays[target] | (arrays[updates] if " order" in rest else set())
    return source


def read_kernels(dump, line):
    """Returns each `KernelSource` by its name. `line` is the size of a cache line."""
    kernels = re.findall(r"^tospirv\.kernel @(\w+)(.*?)^}", dump, re.M | re.S)
    return {name: read_kernel(text, line) for name, text in kernels}
