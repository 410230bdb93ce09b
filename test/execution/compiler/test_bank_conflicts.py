"""The transposes that are chosen for a GPU avoid bank conflicts in workgroup memory.

This evaluates the index arithmetic of the generated code for each invocation. Workgroup memory has
32 banks of 4 bytes, and the lanes that are served together must not need two words of one bank.
"""

import json
import operator
import pathlib
import re
import subprocess

import numpy as np

OPERATIONS = {
    "addi": operator.add,
    "muli": operator.mul,
    "divui": operator.floordiv,
    "remui": operator.mod,
    "minui": np.minimum,
}
# The element type, the shape, the permutation, and the most turns that an access takes on average.
# If a block is a whole row whose length is no power of two, no padding avoids every conflict.
CASES = [
    ("f32", [4096, 4096], [1, 0], 1),
    ("f16", [4096, 4096], [1, 0], 1),
    ("i8", [4096, 4096], [1, 0], 1),
    ("f64", [2048, 2048], [1, 0], 1),
    ("i8", [3001, 1003], [1, 0], 1),
    ("f32", [1000, 1000, 4], [1, 0, 2], 1),
    ("f32", [16, 256, 56, 56], [0, 2, 3, 1], 1.6),
    ("f32", [32, 512, 7, 7], [0, 2, 3, 1], 1.6),
    ("f32", [8, 224, 224, 3], [0, 3, 1, 2], 1.6),
]


def generate_code(element, shape, order):
    source, result = (
        f"tensor<{'x'.join(map(str, sizes))}x{element}>"
        for sizes in (shape, [shape[dim] for dim in order])
    )
    program = f"""func.func @main(%x: {source}) -> {result} {{
      %e = tensor.empty() : {result}
      %r = linalg.transpose ins(%x : {source}) outs(%e : {result}) permutation = {order}
      return %r : {result}
    }}"""
    flags = ["--target=gpu.json", "--mlir-print-ir-after=tospirv-generate-code"]
    command = ["tospirv-compile", "-", "-o", "transpose", *flags]
    return subprocess.run(command, input=program, text=True, capture_output=True, check=True).stderr


def list_addresses(code):
    """Yields the index of each invocation, for each access to workgroup memory."""
    invocations = int(re.search(r"#tospirv.transpose<.*invocations = (\d+)", code)[1])
    values = {}
    for line in code.splitlines():
        if match := re.search(r"(%\S+) = arith.constant (-?\d+) : index", line):
            values[match[1]] = np.full(invocations, int(match[2]))
        elif match := re.search(r"(%\S+) = gpu.thread_id +x", line):
            values[match[1]] = np.arange(invocations)
        elif match := re.search(r"(%\S+) = arith.(\w+) (%\S+), (%\S+) : index", line):
            name, op, lhs, rhs = match.groups()
            values.pop(name, None)  # Sibling regions use the same names.
            if op in OPERATIONS and lhs in values and rhs in values:
                values[name] = OPERATIONS[op](values[lhs], values[rhs])
        elif match := re.search(r"memref.(load|store) .*\[(%\S+)\] : .*<workgroup>", line):
            yield values[match[2]]


def count_turns(addresses, banks):
    """Returns the turns that each group of lanes takes, which is 1 without conflicts."""
    groups = addresses.reshape(-1, banks)
    return [np.bincount(np.unique(group) % banks).max() for group in groups]


assert count_turns(np.arange(32) * 32, 32) == [32]
limits = {"workgroup_size": [256] * 3, "workgroup_invocations": 256, "workgroup_memory": 49152}
pathlib.Path("gpu.json").write_text(json.dumps({"subgroup_size": 32, "limits": limits}))
for *case, most in CASES:
    banks = 16 if case[0] == "f64" else 32
    turns = [count_turns(each, banks) for each in list_addresses(generate_code(*case))]
    assert turns and np.mean(turns) <= most, (case, turns)
