"""tospirv.scatter against a loop in numpy: each method, its errors, and what it costs.

TOSPIRV_SCATTER_CASES is the number of random cases to try.
"""

import dataclasses
import json
import os
import pathlib
import random
import subprocess

import numpy as np

from runs import Bundle, error_of, write_target
from scatters import Case, draw_case

# The default target counts as a GPU, so each of the two gets other methods.
MINIMAL, DEVICE = "--target=vulkan-minimal", f"--target={write_target('device.json')}"


def check(case, *flags, seed=0):
    print(case, *flags, flush=True)
    bundle = Bundle("scatter", case.spell(), *flags, "--max-specializations=0")
    inputs = case.make_inputs(np.random.default_rng(seed))
    bundle.check("main", inputs, [case.expect(*inputs)], tolerance=0)
    return bundle, inputs


def check_bounds(case, target):
    """An index is out of bounds even if its low bits, or its key, are not."""
    bundle, inputs = check(case, target)
    for wrong in -1, case.shape[case.dims[-1]], 2**32:
        inputs[-1].flat[-1] = wrong
        message = f"tospirv.scatter: the index is out of bounds in dimension {case.dims[-1]}"
        assert message in error_of(bundle.command("main", inputs)), wrong


def test_methods():
    check_bounds(Case("addi", "i16", (9, 6, 5), (20,), (0, 2), is_unique=True), MINIMAL)
    check_bounds(Case("hash", "i8", (5, 12), (3, 50), method="serial"), MINIMAL)
    check_bounds(Case("addf", "f32", (10, 3), (1000,), method="bins"), MINIMAL)
    check_bounds(Case("overwrite", "i64", (40, 50), (999,), (0, 1), method="last"), MINIMAL)
    check_bounds(Case("maxsi", "i32", (2, 2000), (500,), (1,), method="atomic"), MINIMAL)
    check_bounds(Case("addf16", "f16", (30, 4), (300,), method="sorted"), MINIMAL)


def test_contention():
    """One invocation must not get more updates than a driver lets it loop over."""
    for target in MINIMAL, DEVICE:
        check(Case("addf", "f32", (10,), (1_000_000,), crowding=0, index="i32"), target)
        check(Case("hash", "i32", (3,), (70_000,), crowding=0.99), target)
    check(Case("addi", "i64", (2000,), (70_000,), crowding=0.99), MINIMAL)


def test_dynamic_sizes():
    """The host chooses between bins and another method."""
    case = Case("count", "i32", (7, 2), (500,), is_dynamic=True)
    bundle, inputs = check(case, MINIMAL)
    for shape, batch in ((3000, 2), (500,)), ((7, 2), (0,)), ((0, 2), (0,)), ((7, 0), (5,)):
        other = dataclasses.replace(case, shape=shape, batch=batch)
        arrays = other.make_inputs(np.random.default_rng(0))
        bundle.check("main", arrays, [other.expect(*arrays)])
    dest, updates, indices = inputs
    for arrays, message in [
        ([dest, updates, indices[1:]], "the indices and the updates differ in dimension 0"),
        ([dest[:, 1:], updates, indices], "an update and a slice of the destination differ"),
        ([dest[:0], updates, indices], "the index is out of bounds in dimension 0"),
    ]:
        assert f"tospirv.scatter: {message}" in error_of(bundle.command("main", arrays))


def test_flags():
    """Fast-math flags promise nothing of the elements that get no update."""
    case = Case("maximumf", "f32", (3,), (100,), method="bins")
    dest, updates = np.float32([0, -np.inf, np.nan]), np.arange(100, dtype=np.float32)
    for op in "maximumf", "maxnumf":
        flagged = f"{op} %old, %update fastmath<fast>"
        bundle = Bundle("flags", case.spell().replace("maximumf %old, %update", flagged))
        inputs = [dest, updates, np.zeros(100, np.int64)]
        bundle.check("main", inputs, [np.float32([99, -np.inf, np.nan])], tolerance=0)


def test_too_many_to_sort():
    text = """func.func @main(%dest: tensor<4xi32>, %n: index, %x: i32) -> tensor<4xi32> {
      %all = tensor.splat %x[%n] : tensor<?xi32>
      %r = tospirv.scatter %all into %dest[%all] dims = [0] {tospirv.strategy = "sorted"}
          : tensor<?xi32> into tensor<4xi32>[tensor<?xi32>] {
      ^bb0(%old: i32, %update: i32):
        tospirv.yield %update : i32
      }
      return %r : tensor<4xi32>
    }"""
    inputs = [np.zeros(4, np.int32), np.int64(2**30 + 1), np.int32(1)]
    error = error_of(Bundle("many", text).command("main", inputs))
    assert "tospirv.scatter: there are more than 2^30 entries" in error, error


def test_producers_and_faults():
    """The indices and updates are computed in the one kernel that follows the copy."""
    vector, table = "tensor<6xi32>", "tensor<4xi32>"
    text = f"""func.func @main(%dest: {table} {{bufferization.writable = true}},
        %x: {vector}, %y: {vector}, %scale: i32) -> {table} {{
      %indices = arith.remui %x, %y : {vector}
      %updates = arith.subi %x, %y : {vector}
      %r = tospirv.scatter %updates into %dest[%indices] dims = [0]
          : {vector} into {table}[{vector}] {{
      ^bb0(%old: i32, %update: i32):
        %scaled = arith.muli %old, %scale : i32
        %new = arith.divsi %scaled, %update : i32
        tospirv.yield %new : i32
      }}
      return %r : {table}
    }}"""
    bundle, dest = Bundle("fused", text), np.full(4, 1000, np.int32)
    x, y = np.array([5, 6, 9, 5, 6, 7], np.int32), np.full(6, 4, np.int32)
    bundle.check("main", [dest, x, y, np.int32(3)], [np.array([1000, 5400, 2250, 1000])])
    assert bundle.count_launches("main", [dest, x, y, np.int32(3)]) == 1
    for arrays, op in ([x, 0 * y], "arith.remui"), ([y, y], "arith.divsi"):
        command = bundle.command("main", [dest, *arrays, np.int32(3)])
        assert f"{op}: division by zero" in error_of(command)


def test_strategies():
    """Each rank is right, and a tuning file can name only a strategy that is offered."""
    case = Case("hash", "i8", (5, 16), (40,))
    for rank in 1, 99:
        bundle, _ = check(case, MINIMAL, f"--strategy-rank={rank}")
    [key] = [kernel["key"] for kernel in bundle.kernels if kernel["name"].startswith("scatter")]
    too_long = "#tospirv.flat<length = 3, rounds = 1, invocations = 64>"
    tuning = {"format_version": 1, "target": "vulkan-minimal"}
    tuning["kernels"] = [{"key": key, "strategy": too_long}]
    pathlib.Path("tuning.json").write_text(json.dumps(tuning))
    command = ["tospirv-compile", "-", "-o", "tuned", "--tuning=tuning.json"]
    done = subprocess.run(command, input=case.spell(), capture_output=True, text=True, check=True)
    assert "ignored: it is none of those that this scatter offers" in done.stderr


def test_random_cases():
    for seed in range(int(os.environ.get("TOSPIRV_SCATTER_CASES", 6))):
        rng = random.Random(seed)
        check(draw_case(rng), rng.choice([MINIMAL, MINIMAL, DEVICE]), seed=seed)


test_methods()
test_contention()
test_dynamic_sizes()
test_flags()
test_too_many_to_sort()
test_producers_and_faults()
test_strategies()
test_random_cases()
