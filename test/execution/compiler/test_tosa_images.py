"""TOSA's ops on images of dynamic size, beside the specification's formulas in NumPy."""

import pathlib
import subprocess
import unittest

import numpy as np

from bundles import TestCase

NAMES = {"int8": "i8", "int16": "i16", "int32": "i32", "uint8": "ui8"}
NAMES |= {"float16": "f16", "float32": "f32"}
SIZES = [(7, 9), (8, 6), (3, 5)]
rng = np.random.default_rng(0)


def random(shape, dtype):
    if np.issubdtype(dtype, np.floating):
        return rng.uniform(-1, 1, shape).astype(dtype)
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def tensor(shape, dtype):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{NAMES[np.dtype(dtype).name]}>"


def ints(values):
    return f"array<i64: {', '.join(map(str, values))}>"


class Program:
    """Ops on one image, each with a function that gives the expected result."""

    def __init__(self, dtype, shape=("?", "?", "?", 3)):
        self.dtype, self.shape = dtype, shape
        self.parameters = [f"%x: {tensor(shape, dtype)}"]
        self.arguments, self.lines, self.results, self.references = [], [], [], []

    def operand(self, value, is_argument):
        name = f"%v{len(self.lines)}_{len(self.arguments)}"
        if isinstance(value, list):
            kind = f"!tosa.shape<{len(value)}>"
            text = f"tosa.const_shape {{values = dense<{value}> : tensor<{len(value)}xindex>}}"
        else:
            kind = tensor(value.shape, value.dtype)
            text = f'"tosa.const"() {{values = dense<"0x{value.tobytes().hex()}"> : {kind}}}'
        if is_argument:
            self.parameters.append(f"{name}: {kind}")
            self.arguments.append(value)
        else:
            self.lines.append(f"{name} = {text} : () -> {kind}")
        return name, kind

    def add(self, op, operands, attributes, dtype, reference, as_arguments=False, shape=None):
        pairs = [("%x", tensor(self.shape, self.dtype))]
        pairs += [self.operand(value, as_arguments) for value in operands]
        names, types = (", ".join(column) for column in zip(*pairs))
        name, kind = f"%r{len(self.results)}", tensor(shape or "?" * len(self.shape), dtype)
        self.lines.append(f"{name} = tosa.{op} {names} {{{attributes}}} : ({types}) -> {kind}")
        self.results.append((name, kind))
        self.references.append(lambda x: reference(x).astype(dtype))

    def write(self):
        names, types = (", ".join(column) for column in zip(*self.results))
        head = f"func.func @main({', '.join(self.parameters)}) -> ({types}) {{"
        text = "\n".join([head, *self.lines, f"return {names} : {types}", "}"])
        pathlib.Path("program.mlir").write_text(text)
        return "program.mlir"


def windows(x, kernel, stride, pad, fill, dilation=(1, 1)):
    """Returns [batch, y, x, channel, window y, window x]."""
    padded = np.pad(x, [(0, 0), pad[:2], pad[2:], (0, 0)], constant_values=fill)
    extent = [(k - 1) * d + 1 for k, d in zip(kernel, dilation)]
    every = np.lib.stride_tricks.sliding_window_view(padded, extent, axis=(1, 2))
    return every[:, :: stride[0], :: stride[1], :, :: dilation[0], :: dilation[1]]


def wide(array, zero=0):
    return array.astype(np.int64 if array.dtype.kind in "iu" else np.float64) - zero


def accumulator(dtype):
    return "i32" if np.issubdtype(dtype, np.integer) else "f32"


def add_pools(program, kernel, stride, pad, zeros=(0, 0)):
    def average(x):
        sums = windows(wide(x, zeros[0]), kernel, stride, pad, 0).sum((4, 5))
        count = windows(np.ones(x.shape, np.int64), kernel, stride, pad, 0).sum((4, 5))
        if x.dtype.kind == "f":
            return sums / count
        k = np.ceil(np.log2(count)).astype(np.int64)
        mean = (sums * ((((1 << 30) + 1) << k) // count) + (1 << (29 + k))) >> (30 + k)
        return np.clip(mean + zeros[1], np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)

    def maximum(x):
        return windows(wide(x), kernel, stride, pad, -(10**6)).max((4, 5))

    dtype = program.dtype
    window = f"kernel = {ints(kernel)}, stride = {ints(stride)}, pad = {ints(pad)}"
    program.add("max_pool2d", [], window, dtype, maximum)
    points = [np.array([zero], dtype) for zero in zeros]
    program.add("avg_pool2d", points, f"{window}, acc_type = {accumulator(dtype)}", dtype, average)


def add_resize(program, mode, scale, offset, border, dtype):
    def along(x, axis):
        size, (n, d) = x.shape[axis], scale[2 * axis - 2 : 2 * axis]
        count = ((size - 1) * n - offset[axis - 1] + border[axis - 1]) // d + 1
        pixel, rest = np.divmod(np.arange(count) * d + offset[axis - 1], n)
        before, after = (x.take(np.clip(pixel + i, 0, size - 1), axis) for i in (0, 1))
        rest = rest.reshape([-1] + [1] * (3 - axis))
        if mode == "NEAREST_NEIGHBOR":
            return np.where(2 * rest >= n, after, before)
        total = before * (n - rest) + after * rest
        return total / n if x.dtype.kind == "f" else total

    operands = [scale, offset, border]
    program.add("resize", operands, f"mode = {mode}", dtype, lambda x: along(along(wide(x), 1), 2))


def add_convolutions(program, dtype, zeros=(0, 0), as_arguments=False):
    points = [np.array([zero], program.dtype) for zero in zeros]
    acc = f"acc_type = {accumulator(dtype)}"

    def add(op, shape, channels, attributes, reference):
        weight = random(shape, program.dtype)
        bias = random([channels], program.dtype).astype(dtype)
        program.add(
            op,
            [weight, bias, *points],
            f"{attributes}, {acc}",
            dtype,
            lambda x: reference(wide(x, zeros[0]), wide(weight, zeros[1])) + bias,
            as_arguments,
        )

    stride, pad, dilation = (2, 1), (1, 0, 2, 1), (1, 2)
    window = f"stride = {ints(stride)}, pad = {ints(pad)}, dilation = {ints(dilation)}"

    def patches(x):
        return windows(x, (3, 2), stride, pad, 0, dilation)

    def depthwise(x, w):
        result = np.einsum("nyxcij,ijcm->nyxcm", patches(x), w)
        return result.reshape(*result.shape[:3], 6)

    add(
        "conv2d",
        (4, 3, 2, 3),
        4,
        window,
        lambda x, w: np.einsum("nyxcij,oijc->nyxo", patches(x), w),
    )
    add("depthwise_conv2d", (3, 2, 3, 2), 6, window, depthwise)

    def add_transposed(kernel, stride, pad, channels):
        def reference(x, w):
            margin = max(*pad, 0)
            reach = [(size - 1) * s + 1 for size, s in zip(x.shape[1:3], stride)]
            sizes = [r + k - 1 for r, k in zip(reach, kernel)]
            full = np.zeros((len(x), *(size + 2 * margin for size in sizes), 2), x.dtype)
            for i, j in np.ndindex(*kernel):
                part = full[:, margin + i :, margin + j :][:, : reach[0], : reach[1]]
                part[:, :: stride[0], :: stride[1]] += x @ w[:, i, j].T
            rows = slice(margin - pad[0], margin + sizes[0] + pad[1])
            return full[:, rows, margin - pad[2] : margin + sizes[1] + pad[3]]

        attributes = f"stride = {ints(stride)}, out_pad = {ints(pad)}"
        add("transpose_conv2d", (2, *kernel, 3), channels, attributes, reference)

    add_transposed((3, 4), (2, 3), (-1, 0, 4, -2), 2)
    add_transposed((2, 1), (1, 2), (1, 2, 0, 1), 1)


class Images(TestCase):
    def check(self, program, sizes=SIZES):
        outputs = [f"--output=r{i}.npy" for i in range(len(program.results))]
        pathlib.Path("device.json").write_text(self.tool("--dump-target").stdout)
        command = ["tospirv-compile", program.write(), "-o", "compiled", "--target=device.json"]
        # The driver takes minutes over large tiles once the validation layer has instrumented them.
        subprocess.run([*command, "--generic-strategy"], check=True)
        for size in sizes:
            x = random((2, *size, 3), program.dtype)
            self.lines("compiled", x, *program.arguments, *outputs)
            for i, reference in enumerate(program.references):
                with self.subTest(size=size, result=i):
                    got, want = np.load(f"r{i}.npy"), reference(x)
                    self.assertEqual((got.shape, got.dtype), (want.shape, want.dtype))
                    tolerance = {"float16": 4e-3, "float32": 1e-5}.get(want.dtype.name, 0)
                    np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)

    def test_pooling(self):
        for dtype, zeros in [("f4", (0, 0)), ("f2", (0, 0)), ("i1", (-7, 90))]:
            program = Program(dtype)
            add_pools(program, (3, 3), (2, 2), (1, 1, 1, 1), zeros)
            add_pools(program, (2, 4), (1, 3), (0, 1, 3, 2), zeros)
            self.check(program, SIZES[:2] if dtype == "f4" else SIZES[1:2])

    def test_resizing(self):
        # With half-pixel centers, the first position lies before the image.
        half_pixel, shrinking = ([4, 2, 6, 2], [-1, -2], [1, 2]), ([2, 3, 5, 7], [1, 0], [0, -1])
        for dtype, blended in [("f4", "f4"), ("i1", "i4")]:
            for shape, sizes in [("????", [(7, 9), (2, 2)]), ((2, 7, 9, 3), SIZES[:1])]:
                program = Program(dtype, shape)
                for parameters in (half_pixel, shrinking)[: 1 + (shape == "????")]:
                    add_resize(program, "NEAREST_NEIGHBOR", *parameters, dtype)
                    add_resize(program, "BILINEAR", *parameters, blended)
                self.check(program, sizes)

    def test_convolutions(self):
        for dtype, result, zeros, as_arguments in [
            ("f4", "f4", (0, 0), False),
            ("i1", "i4", (5, -3), False),
            ("i1", "i4", (-128, 9), True),
        ]:
            program = Program(dtype)
            add_convolutions(program, result, zeros, as_arguments)
            self.check(program, SIZES[1:] if dtype == "f4" else SIZES[:1])

    def test_static_convolutions(self):
        program = Program("f2", (2, 8, 6, 3))
        add_convolutions(program, "f2")
        self.check(program, [(8, 6)])

    def test_moving_data(self):
        program = Program("u1")
        program.add("tile", [[1, 2, 3, 1]], "", "u1", lambda x: np.tile(x, (1, 2, 3, 1)))
        program.add("reverse", [], "axis = 2 : i32", "u1", lambda x: x[:, :, ::-1])
        crop = [[0, 1, 2, 0], [-1, -1, 2, 3]]
        program.add("slice", crop, "", "u1", lambda x: x[:, 1:, 2:4], shape=("?", "?", 2, 3))
        program.add("reshape", [[2, 1, -1, 3]], "", "u1", lambda x: x.reshape(2, 1, -1, 3))
        program.add("transpose", [], "perms = array<i32: 3, 2, 1, 0>", "u1", lambda x: x.T)
        pads = [(0, 0), (1, 2), (3, 0), (0, 0)]
        padding = [[side for pad in pads for side in pad], np.array([200], "u1")]
        program.add("pad", padding, "", "u1", lambda x: np.pad(x, pads, constant_values=200))
        self.check(program, SIZES[2:])

    def test_unsigned_pixels_keep_their_order(self):
        program = Program("u1")
        window = f"kernel = {ints([2, 2])}, stride = {ints([1, 1])}, pad = {ints([0] * 4)}"
        program.add(
            "max_pool2d",
            [],
            window,
            "u1",
            lambda x: windows(x, (2, 2), (1, 1), [0] * 4, 0).max((4, 5)),
        )
        bounds = "min_val = 20 : ui8, max_val = 200 : ui8"
        program.add("clamp", [], bounds, "u1", lambda x: x.clip(20, 200))
        program.add("reduce_min", [], "axis = 1 : i32", "u1", lambda x: x.min(1, keepdims=True))
        program.add("argmax", [], "axis = 3 : i32", "i4", lambda x: x.argmax(3), shape="???")
        for dtype in ("i1", "i2", "i4", "f4"):
            program.add("cast", [], "", dtype, lambda x: x)
        self.check(program, SIZES[:1])

    def test_sizes_that_do_not_suit(self):
        def refuses(message, program, size):
            image = np.zeros((2, *size, 3), "f4")
            self.refuses(message, program.write(), image, "--compile-arg=--generic-strategy")

        program = Program("f4")
        add_pools(program, (3, 3), (2, 2), (1, 1, 0, 0))
        refuses("tosa.max_pool2d: the image is too small in dimension 2", program, (4, 2))
        refuses("tosa.max_pool2d: the image is empty in dimension 1", program, (0, 4))
        program = Program("f4")
        doubling = [[2, 1, 2, 1], [0, 0], [1, 1]]
        program.add("resize", doubling, "mode = BILINEAR", "f4", None, shape=(2, 4, 4, 3))
        refuses("tosa.resize: the input does not give the size that the result's", program, (2, 3))


unittest.main()
