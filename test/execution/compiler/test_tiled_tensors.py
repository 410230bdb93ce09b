"""Programs on tensors that stock MLIR has tiled and vectorized: their results and launches."""

import json
import os
import pathlib
import re
import subprocess

import numpy as np

from runs import Bundle, error_of, write_target

MLIR_OPT = pathlib.Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"), "mlir-opt")
INPUTS = pathlib.Path(__file__).with_name("Inputs")
DEVICE, MINIMAL = f"--target={write_target('device.json')}", "--target=vulkan-minimal"
random = np.random.default_rng(0)


def whole(*shape):
    """Small whole numbers, whose sums are exact in any order."""
    return random.integers(-4, 5, shape).astype(np.float32)


def tensor(shape, is_dynamic):
    return f"tensor<{''.join('?x' if is_dynamic else f'{size}x' for size in shape)}f32>"


def transform(program, *steps):
    """Applies steps of the form `op, names of results`. %root is the module."""
    lines = []
    for text, *names in steps:
        text = re.sub(r'match "(.*?)"', r'structured.match ops{["\1"]} in %root', text)
        inputs = ", ".join(["!any"] * text.count("%"))
        results = ", ".join(["!any"] * len(names))
        types = (
            inputs
            if re.match(r"structured.vectorize |apply", text)
            else f"({inputs}) -> ({results})"
        )
        lines.append(f"{', '.join(names)}{' = ' * bool(names)}transform.{text} : {types}")
    script = "\n".join(lines)
    pathlib.Path("script.mlir").write_text(f"""
!any = !transform.any_op
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !any {{transform.readonly}}) {{
    {script}
    transform.yield
  }}
}}""")
    library = "--transform-preload-library=transform-library-paths=script.mlir"
    command = [MLIR_OPT, library, "--transform-interpreter", "--canonicalize", "--cse"]
    return subprocess.check_output(command, input=program, text=True)


def layer(m, n, k, is_dynamic=False):
    """A product and its absolute value, with the inputs and the result."""
    a, b, c = (tensor(shape, is_dynamic) for shape in ((m, k), (k, n), (m, n)))
    empty = f"tensor.empty({'%m, %n' * is_dynamic}) : {c}"
    program = f"""
func.func @main(%a: {a}, %b: {b}) -> {c} {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = tensor.dim %a, %c0 : {a}
  %n = tensor.dim %b, %c1 : {b}
  %empty = {empty}
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : {c}) -> {c}
  %product = linalg.matmul ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}
  %result = linalg.abs ins(%product : {c}) outs(%empty : {c}) -> {c}
  return %result : {c}
}}"""
    x, y = whole(m, k), whole(k, n)
    return program, [x, y], abs(x @ y)


def blur(rows, columns):
    """A convolution of a padded image."""
    image, padded = tensor((rows, columns), False), tensor((rows + 2, columns + 2), False)
    program = f"""
func.func @main(%x: {image}, %w: tensor<3x3xf32>) -> {image} {{
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[1, 1] high[1, 1] {{
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  }} : {image} to {padded}
  %empty = tensor.empty() : {image}
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : {image}) -> {image}
  %result = linalg.conv_2d ins(%padded, %w : {padded}, tensor<3x3xf32>)
                           outs(%zeros : {image}) -> {image}
  return %result : {image}
}}"""
    x, w = whole(rows, columns), whole(3, 3)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(x, 1), (3, 3))
    return program, [x, w], (windows * w).sum((2, 3))


def softmax(rows, columns):
    matrix = tensor((rows, columns), True)
    program = f"""
func.func @main(%x: {matrix}) -> {matrix} {{
  %result = linalg.softmax dimension(1) ins(%x : {matrix}) outs(%x : {matrix}) -> {matrix}
  return %result : {matrix}
}}"""
    x = whole(rows, columns)
    return program, [x], np.exp(x) / np.exp(x).sum(1, keepdims=True)


def tile(consumer, how, *producers):
    """Tiles an op into an scf.forall, and moves its producers into that."""
    yield f'match "{consumer}"', "%op"
    yield f"structured.tile_using_forall %op {how}", "%tile", "%loop"
    for n, producer in enumerate(producers):
        yield f'match "{producer}"', f"%producer{n}"
        yield f"structured.fuse_into_containing_op %producer{n} into %loop", f"%fused{n}", f"%_{n}"


def tile_layer(how):
    return list(tile("linalg.abs", how, "linalg.matmul", "linalg.fill"))


def tile_blur(how):
    return list(tile("linalg.conv_2d", how, "tensor.pad", "linalg.fill"))


def check(name, target, problem, steps, launches=1):
    """`launches` is a number, or a range."""
    program, inputs, wanted = problem
    bundle = Bundle(name, transform(program, *steps), target)
    bundle.check("main", inputs, [wanted])
    count = bundle.count_launches("main", inputs)
    assert count in np.atleast_1d(launches), (name, count)


BLOCKS = "(mapping = [#gpu.block<y>, #gpu.block<x>])"
THREADS = "(mapping = [#gpu.thread<y>, #gpu.thread<x>])"
TO_THREADS = [
    (f"structured.tile_using_forall %fused0 num_threads [8, 8] {THREADS}", "%mine", "%threads"),
    ("structured.tile_using_for %mine tile_sizes [0, 0, 4]", "%step", "%steps"),
]
VECTORIZE = [("structured.vectorize %step vector_sizes [2, 2, 4]",)]

# A tile for each invocation, and one for each workgroup.
check("small", DEVICE, layer(70, 66, 5), tile_layer("tile_sizes [2, 2]"))
check("large", MINIMAL, layer(96, 64, 130), tile_layer(f"tile_sizes [32, 32] {BLOCKS}"))
check("dynamic", MINIMAL, layer(37, 45, 19, True), tile_layer("tile_sizes [16, 16]"))
# Only the host knows the size of these tiles, so their temporaries are in a scratch array.
check("parts", DEVICE, layer(37, 45, 19, True), tile_layer("num_threads [3, 4]"))
# The copy of the initial value is a launch too.
check("rows", MINIMAL, softmax(9, 201), tile("linalg.softmax", "tile_sizes [2]"), 2)
check("nested", DEVICE, layer(37, 45, 19), tile_layer(f"tile_sizes [16, 16] {BLOCKS}") + TO_THREADS)
check(
    "masked", MINIMAL, layer(37, 45, 19), tile_layer("tile_sizes [16, 16]") + TO_THREADS + VECTORIZE
)
check("padded", MINIMAL, blur(21, 35), tile_blur("tile_sizes [8, 16]"))

# A tile that would pass the limit on loops which vulkan-minimal assumes gets kernels of its own.
check("long", MINIMAL, layer(126, 63, 2100), tile_layer("tile_sizes [63, 63]"), range(2, 13))

# Sequential loops of vectors, between the launches of the fill and the absolute value.
IN_LOOPS = [
    ('match "linalg.matmul"', "%op"),
    ("structured.tile_using_for %op tile_sizes [2, 2, 4]", "%step", "%i", "%j", "%k"),
    *VECTORIZE,
]
check("vectors", DEVICE, layer(32, 48, 16), IN_LOOPS, 3)
check("dynamic_vectors", MINIMAL, layer(7, 9, 10, True), IN_LOOPS, 3)

# What upstream's bufferization would get wrong by itself.
bundle = Bundle("hazards", (INPUTS / "tiles.mlir").read_text())
x, y = whole(64), whole(64)
bundle.check("input_stays", [x], [-x[::-1], x])
bundle.check("part_of_a_tile", [x], [np.where(np.arange(64) % 8 < 4, -x, x)])
bundle.check("exchange", [x, y], [-y, x])
bundle.check("write_some", [x, np.int64(3)], [[7, 7, 7, *x[3:]], x])
bundle.check("write_a_row", [x.reshape(8, 8)], [[[7] * 8, *x.reshape(8, 8)[1:]], x.reshape(8, 8)])
matrix = whole(5, 3)
bundle.check("transpose", [matrix], [np.pad(matrix, ((0, 3), (0, 1)), constant_values=9).T])
bundle.check("running_sum", [x], [x.reshape(8, 8).cumsum(0).ravel()])
assert bundle.count_launches("running_sum", [x]) == 2
bundle.check("overlapping", [x], [[x[0]] * 4 + [*(x[0] + np.arange(60) // 4 + 1)]])
assert bundle.count_launches("overlapping", [x]) == 2
packed = x.reshape(4, 2, 2, 4).transpose(0, 2, 1, 3)
bundle.check("pack", [x.reshape(8, 8)], [packed])
assert bundle.count_launches("pack", [x.reshape(8, 8)]) == 1
error = error_of(bundle.command("past_the_end", [x[:30]]))
assert "tensor.parallel_insert_slice: the slice is out of bounds" in error, error

error = error_of(bundle.command("read_past_the_end", [x[:30], x[:32]]))
assert "tensor.extract_slice: the index is out of bounds" in error, error
bundle.check("read_past_the_end", [x[:32], x[:32]], [-x[:32]])
bundle.check("empty_tile", [x[:11], x[:5], np.zeros(7, np.float32)], [np.correlate(x[:11], x[:5])])

# The host chooses between one launch and its own loop, if dynamic sizes decide whether one will do.
limits = {"storage_buffer_range": 1 << 20}
pathlib.Path("small.json").write_text(json.dumps({"limits": limits}))
bundle = Bundle("by_size", (INPUTS / "tiles_by_size.mlir").read_text(), "--target=small.json")
for length, is_one_launch in ((100, True), (30000, True), (65535, False), (100000, False)):
    rows, start = whole(2, length), whole(2)
    bundle.check("row_sums", [rows, start], [rows.sum(1) + start])
    assert (bundle.count_launches("row_sums", [rows, start]) == 2) == is_one_launch, length
    bundle.check("count_up", [x[:8], np.int64(length)], [x[:8] + length])
for length, is_one_launch in ((64, True), (131072, True), (131073, False)):
    row = whole(length)
    bundle.check("large_temporary", [row, x[:2]], [2 * row[:2]])
    assert (bundle.count_launches("large_temporary", [row, x[:2]]) == 2) == is_one_launch, length
