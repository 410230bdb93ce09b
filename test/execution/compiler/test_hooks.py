"""The ops of test/lit/Plugins/HookOps.td beside numpy."""

import pathlib

import numpy as np

from runs import Bundle, error_of, plugin, write_target

PROGRAM = (pathlib.Path(__file__).with_name("Inputs") / "hooks.mlir").read_text()
HOOKS = plugin("HookPlugin")
random = np.random.default_rng(0)
x, table = random.uniform(0.1, 1, (2, 77)).astype(np.float32)
matrix, half, index = x.reshape(7, 11), np.float32(0.5), np.int64


def check_error(bundle, function, inputs, *parts):
    error = error_of(bundle.command(function, inputs))
    assert all(part in error for part in parts), error


for target in write_target("device.json"), "vulkan-minimal":
    bundle = Bundle("hooks", PROGRAM, HOOKS, f"--target={target}")

    # Scalar operands.
    bundle.check("scale_by_argument", [x, half], [x * half])
    bundle.check("scale_by_computed", [x, index(5)], [x * x[5] ** 1.5])
    bundle.check("scale_in_loop", [x, index(4)], [x * 24])
    for start, length in (3, 70), (0, 77), (77, 0):
        bundle.check("window", [x, index(start), index(length)], [np.sqrt(x[start:][:length])])
    bundle.check("window_from_data", [x, np.int32([0, 74])], [x[74:]])

    # Size checks.
    for start, length in (8, 70), (2**31 - 1, 2**31 - 1):
        check_error(bundle, "window", [x, index(start), index(length)], "hook.window", "ends past")
    check_error(bundle, "window", [x, index(-1), index(2)], "the start or length is negative")
    check_error(bundle, "window_from_data", [x, np.int32([0, 75])], "hook.window", "ends past")

    # A region.
    bundle.check("map", [x, table, half, index(3)], [x * table[np.arange(77) // 3] + half])
    check_error(bundle, "map", [x, table, half, index(0)], "by zero")
    check_error(bundle, "map", [x, table[:25], half, index(3)], "out of bounds")
    longs = np.arange(77, dtype=index)
    bundle.check("map_wide", [longs, index(2**31 - 1)], [longs * 2**31])

    # Two results.
    for size in 77, 2, 1, 0:
        bundle.check("unzip", [x[:size]], [x[:size:2], x[1:size:2]])
    bundle.check("unzip_one", [x[:1]], [x[:1], x[:0]])
    bundle.check("unzip_and_add", [x[:76]], [x[:76:2] + x[1::2]])
    check_error(bundle, "unzip_and_add", [x], "arith.addf")
    for rows in matrix, x.reshape(1, 77), matrix[:, :0], matrix[:0]:
        totals = half + (rows * half).sum(1)
        bundle.check("center", [rows, half], [totals[:, None] - rows * half, np.sqrt(totals)])
        bundle.check("totals", [rows], [2 + rows.sum(1)])
    bundle.check("center_one_row", [x[None], half], [2 * (half + x.sum() - x[None])])
    bundle.check("totals_of_nothing", [matrix[:3, :0]], [matrix[:3, :0], [2, 2, 2]])

    # Decompositions.
    bundle.check("abs", [x - half], [abs(x - half)])
    sparse = np.zeros(20001, np.int32)
    sparse[[3, 9000, 9001, 15000]] = 9, 8, 7, 6
    for size, wanted in (20001, 6), (9002, 7), (3, 0), (0, 0):
        bundle.check("last", [sparse[:size]], [wanted])

KERNELS = {"window": 1, "unzip_and_add": 1, "center": 1, "center_one_row": 1, "unzip": 2}
for function, kernels in KERNELS.items():
    bundle = Bundle("fused", PROGRAM, HOOKS, "--target=device.json", f"--function={function}")
    assert len(bundle.kernels) == kernels, (function, bundle.kernels)
