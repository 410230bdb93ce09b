"""The ops of examples/dialect beside numpy: those inside kernels, and those on whole tensors."""

import json
import pathlib
import subprocess

import numpy as np

from runs import Bundle, error_of, input_flags, plugin, write_target

PROGRAM = (pathlib.Path(__file__).with_name("Inputs") / "color.mlir").read_text()
EXAMPLE = pathlib.Path(__file__).parents[3] / "examples/dialect/tensors.mlir"
COLOR = plugin("ColorPlugin")
TARGETS = {"device": write_target("device.json"), "minimal": "vulkan-minimal"}
random = np.random.default_rng(0)


def compile_for_targets(text):
    return [Bundle(name, text, COLOR, f"--target={target}") for name, target in TARGETS.items()]


def check(*arguments, **options):
    for bundle in bundles:
        bundle.check(*arguments, **options)


def lighten(x, y):
    x, y = x.astype(float), y.astype(float)
    return x * (1 - y) + (x + y - x * y) * y


def weigh(pixels, weights):
    def to_bytes(words):
        return np.atleast_1d(words).view(np.uint8).reshape(-1, 4).astype(int)

    return (to_bytes(pixels) * to_bytes(weights)).sum()


# Ops inside kernels, with and without the dot product and f16.
bundles = compile_for_targets(PROGRAM)

x, y = random.uniform(0.1, 1, (2, 77)).astype(np.float32)
check("tensors", [x, y], [lighten(x, y)])
halves = x.astype(np.float16), y.astype(np.float16)
check("halves", halves, [lighten(*halves)], tolerance=3e-3)
block = x[:14].reshape(2, 7)
check("wide", [block], [lighten(block, block)])

pixels, weights = random.integers(-(2**31), 2**31, 77, np.int32), np.int32(-0x0DFE7F13)
check("weigh", [pixels, weights], [weigh(pixels, weights)])
check("scalars", [x[0], weights], [x[0] * np.sqrt(3), weigh(weights, weights)], tolerance=1e-6)

levels = np.linspace(0.05, 4, 77, dtype=np.float32)
distances = [np.sqrt((levels - grey) ** 2 + 2 * grey**2) for grey in (0, 0.25, 0.5, 1)]
check("control_flow", [levels], [np.min(distances, axis=0)])


def image(*shape):
    return random.uniform(0.1, 1, shape).astype(np.float32)


def check_tensors(bundle, rows, columns):
    """Runs the three functions of the example."""
    pixels, matrix, picture = image(rows, 3), image(3, 3), image(rows, columns)
    bundle.check("convert", [pixels, matrix], [pixels @ matrix])
    bundle.check("from_bgr", [pixels, matrix], [pixels[:, ::-1] @ matrix])
    bundle.check("integrate", [picture], [np.sqrt(np.cumsum(picture**2, 1, float))])


# Ops on tensors. Each function is one kernel, whatever its sizes.
TENSORS = EXAMPLE.read_text()
for bundle in compile_for_targets(TENSORS):
    assert len(bundle.kernels) == 3, bundle.kernels
    for shape in (0, 5), (1, 0), (67, 131):
        check_tensors(bundle, *shape)
for rows, columns in (5, 1), (3, 193), (0, 7):
    static = TENSORS.replace("?x?", f"{rows}x{columns}").replace("?x3", f"{rows}x3")
    for bundle in compile_for_targets(static):
        # Linalg ops lose their dimensions of size 1, and so no longer match the root's result.
        assert columns == 1 or len(bundle.kernels) == 3, bundle.kernels
        check_tensors(bundle, rows, columns)

# Arrays of 6000 bytes, of which a binding covers 4096.
small = write_target("small.json", storage_buffer_range=4096)
check_tensors(Bundle("small", TENSORS, COLOR, f"--target={small}"), 500, 3)
# More workgroups than one dimension of a grid has.
check_tensors(Bundle("tall", TENSORS, COLOR, "--strategy-rank=2"), 66001, 2)

# A mirror fuses into the root that reads it, but cannot join the root before it.
CHAIN = """
func.func @chain(%x: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %mirrored = color.mirror %x : tensor<?x?xf32>
  %sums = color.integrate %mirrored : tensor<?x?xf32>
  %both = arith.addf %sums, %x : tensor<?x?xf32>
  %back = color.mirror %sums : tensor<?x?xf32>
  return %both, %back : tensor<?x?xf32>, tensor<?x?xf32>
}
func.func @any_matrix(%x: tensor<?x?xf32>, %matrix: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = color.convert %x, %matrix : tensor<?x?xf32>, tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
"""
picture = image(5, 70)
sums = np.cumsum(picture[:, ::-1], 1, float)
for bundle in compile_for_targets(CHAIN):
    assert len(bundle.kernels) == 2 + 1, bundle.kernels
    bundle.check("chain", [picture], [sums + picture, sums[:, ::-1]])
    # Sizes that do not match are blamed on the op that the user wrote, not on its matmul.
    for matrix in image(4, 3), image(3, 4):
        error = error_of(bundle.command("any_matrix", [image(2, 3), matrix]))
        assert "color.convert" in error, error
misfit = TENSORS.replace("tensor<3x3", "tensor<4x3")
error = error_of(["tospirv-compile", COLOR, "-", "-o", "misfit"], misfit)
assert "'color.convert' op needs a square matrix" in error, error


def check_strategy(text, flags, wanted):
    bundle = Bundle("strategy", text, COLOR, "--function=integrate", *flags)
    assert [k["workgroup_size"] for k in bundle.kernels] == [[wanted, 1, 1]], bundle.kernels
    bundle.check("integrate", [picture], [np.sqrt(np.cumsum(picture**2, 1, float))])


def force(strategy):
    return TENSORS.replace("%squares :", f"%squares {{tospirv.strategy = {strategy}}} :")


# The strategy of color.integrate is the size of its workgroups.
for rank, size in enumerate([64, 16, 1, 1]):
    check_strategy(TENSORS, [f"--strategy-rank={rank}"], size)
check_strategy(TENSORS, ["--generic-strategy"], 1)
check_strategy(force(7), [], 7)
for strategy in 0, 129, '"fast"', "#tospirv.strategy<tile = [1, 1]>":
    error = error_of(["tospirv-compile", COLOR, "-", "-o", "invalid"], force(strategy))
    assert "invalid strategy: expected 1 to 128 invocations" in error, error

# Which strategy wins depends on the machine, so the file is then made to name another.
tune = ["--function=integrate", "--tune=tuning.json", "--candidates=3", f"--compile-arg={COLOR}"]
subprocess.run(["tospirv-run", EXAMPLE, *tune, *input_flags([picture])], check=True)
tuning = json.loads(pathlib.Path("tuning.json").read_text())
[tuned] = tuning["kernels"]
assert tuned["strategy"] in ("64 : i64", "16 : i64", "1 : i64"), tuned
tuned["strategy"] = "5 : i64"
pathlib.Path("tuning.json").write_text(json.dumps(tuning))
check_strategy(TENSORS, ["--target=device.json", "--tuning=tuning.json"], 5)
