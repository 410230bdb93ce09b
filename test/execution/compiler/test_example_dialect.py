"""The ops of examples/dialect beside numpy, with and without the dot product and f16."""

import pathlib
import shutil
import subprocess

import numpy as np

PROGRAM = pathlib.Path(__file__).with_name("Inputs") / "color.mlir"
PLUGIN = pathlib.Path(shutil.which("tospirv-compile")).parents[1] / "lib/ColorPlugin.so"
BUNDLES = {"device": "device.json", "minimal": "vulkan-minimal"}
random = np.random.default_rng(0)


def compile_bundles():
    with open("device.json", "w") as file:
        subprocess.run(["tospirv-run", "--dump-target"], stdout=file, check=True)
    command = ["tospirv-compile", f"--load-dialect-plugin={PLUGIN}", PROGRAM]
    for bundle, target in BUNDLES.items():
        subprocess.run([*command, "-o", bundle, f"--target={target}"], check=True)


def check(function, inputs, wanted, tolerance=1e-5):
    flags = [f"--function={function}"]
    for n, array in enumerate(inputs):
        np.save(f"in{n}.npy", array)
        flags.append(f"--input=in{n}.npy")
    flags += [f"--output=out{n}.npy" for n in range(len(wanted))]
    for bundle in BUNDLES:
        subprocess.run(["tospirv-run", bundle, *flags], check=True)
        for n, want in enumerate(wanted):
            got = np.load(f"out{n}.npy")
            np.testing.assert_allclose(got, want, tolerance, err_msg=f"{function} in {bundle}")


def lighten(x, y):
    x, y = x.astype(float), y.astype(float)
    return x * (1 - y) + (x + y - x * y) * y


def weigh(pixels, weights):
    def to_bytes(words):
        return np.atleast_1d(words).view(np.uint8).reshape(-1, 4).astype(int)

    return (to_bytes(pixels) * to_bytes(weights)).sum()


compile_bundles()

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
