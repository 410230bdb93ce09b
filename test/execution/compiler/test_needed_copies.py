"""Each program has a copy that only one check of the compiler keeps from being elided."""

import numpy as np

from runs import Bundle

TENSOR, MEMREF = "tensor<4xi32>", "memref<4xi32>"
x, m = np.arange(1, 5, dtype=np.int32), np.arange(11, 15, dtype=np.int32)


def load(name, memref):
    return f"""{name}_view = bufferization.to_tensor {memref} : {MEMREF} to {TENSOR}
      {name} = bufferization.alloc_tensor() copy({name}_view) : {TENSOR}"""


def store(tensor, memref):
    op = f"bufferization.materialize_in_destination {tensor} in writable {memref}"
    return f"{op} : ({TENSOR}, {MEMREF}) -> ()"


def allocate(name, tensor):
    return f"{name} = memref.alloc() : {MEMREF}\n{store(tensor, name)}"


def clear(name, tensor, at="0"):
    """`name` is `tensor` with a zero at `at`."""
    place = f"{tensor}[{at}] [1] [1] : tensor<1xi32> into {TENSOR}"
    return f"{name} = tensor.insert_slice %zero into {place}"


def cleared(array, at=0):
    return array * (np.arange(4) != at)


# The ops of each function, the %y that they give, and what they leave in %m.
CASES = {
    "source_used_in_each_iteration": (
        [
            allocate("%own", "%x"),
            "scf.for %i = %c0 to %two step %c1 {",
            load("%old", "%own"),
            clear("%new", "%old", "%i"),
            store("%new", "%m"),
            "}",
            load("%y", "%m"),
        ],
        cleared(x, 1),
        cleared(x, 1),
    ),
    "source_has_second_name": (
        [
            allocate("%own", "%x"),
            f"%either = arith.select %true, %own, %other : {MEMREF}",
            load("%old", "%own"),
            clear("%new", "%old"),
            store("%new", "%m"),
            load("%y", "%either"),
        ],
        x,
        cleared(x),
    ),
    "loop_carries_tensor_in_use": (
        [
            f"%y = arith.addi %x, %x : {TENSOR}",
            f"%last = scf.for %i = %c0 to %two step %c1 iter_args(%old = %x) -> {TENSOR} {{",
            clear("%new", "%old"),
            store("%new", "%m"),
            f"scf.yield %y : {TENSOR} }}",
        ],
        2 * x,
        cleared(2 * x),
    ),
    "read_before_storing_back": (
        [load("%old", "%m"), clear("%new", "%old"), load("%y", "%m"), store("%new", "%m")],
        m,
        cleared(m),
    ),
    "written_after_storing_back": (
        [load("%old", "%m"), clear("%y", "%old"), store("%y", "%m"), store("%x", "%m")],
        cleared(m),
        x,
    ),
    "selected_before_storing_back": (
        [
            load("%old", "%m"),
            clear("%new", "%old"),
            f"%y = arith.select %true, %new, %x : {TENSOR}",
            store("%new", "%m"),
            store("%x", "%m"),
        ],
        cleared(m),
        x,
    ),
    "source_written": ([load("%y", "%m"), store("%x", "%m")], m, x),
    "source_written_by_second_name": (
        [
            f"%either = arith.select %true, %m, %other : {MEMREF}",
            load("%y", "%either"),
            store("%x", "%m"),
        ],
        m,
        x,
    ),
    # %own takes over the storage of the loop's tensor.
    "source_written_in_storage_of_tensor": (
        [
            f"%twice = arith.addi %x, %x : {TENSOR}",
            f"%sum = scf.for %i = %c0 to %two step %c1 iter_args(%old = %twice) -> {TENSOR} {{",
            f"%new = arith.addi %old, %x : {TENSOR}",
            f"scf.yield %new : {TENSOR} }}",
            allocate("%own", "%sum"),
            f"%either = arith.select %true, %own, %other : {MEMREF}",
            load("%y", "%either"),
            store("%x", "%own"),
        ],
        4 * x,
        m,
    ),
}


def spell(name, ops):
    arguments = f"%x: {TENSOR}, %m: {MEMREF}, %other: {MEMREF}, %true: i1, %two: index"
    return "\n".join(
        [
            f"func.func @{name}({arguments}) -> {TENSOR} {{",
            "%c0 = arith.constant 0 : index",
            "%c1 = arith.constant 1 : index",
            "%zero = arith.constant dense<0> : tensor<1xi32>",
            *ops,
            f"return %y : {TENSOR} }}",
        ]
    )


bundle = Bundle("copies", "\n".join(spell(name, ops) for name, (ops, _, _) in CASES.items()))
for name, (_, result, left) in CASES.items():
    bundle.check(name, [x, m, m, np.True_, np.int64(2)], [result, left, m])
