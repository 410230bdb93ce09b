"""Usage: color.py BUNDLE  Compares the bundle of color.mlir with numpy."""

import subprocess
import sys

import numpy as np

random = np.random.default_rng(0)


def check(function, inputs, wanted, tolerance=1e-5):
    command = ["tospirv-run", sys.argv[1], f"--function={function}"]
    for n, array in enumerate(inputs):
        np.save(f"in{n}.npy", array)
        command.append(f"--input=in{n}.npy")
    subprocess.run(command + [f"--output=out{n}.npy" for n in range(len(wanted))], check=True)
    for n, want in enumerate(wanted):
        np.testing.assert_allclose(np.load(f"out{n}.npy"), want, tolerance, err_msg=function)


def lighten(x, y):
    x, y = x.astype(float), y.astype(float)
    return x * (1 - y) + (x + y - x * y) * y


def weigh(pixels, weights):
    def to_bytes(words):
        return np.atleast_1d(words).view(np.uint8).reshape(-1, 4).astype(int)

    return (to_bytes(pixels) * to_bytes(weights)).sum()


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
