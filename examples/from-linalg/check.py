"""Runs the MLIR file that is its argument on random matrices, and compares with numpy."""

import subprocess
import sys

import numpy as np

rng = np.random.default_rng(0)
a, b, c = (rng.random(shape, np.float32) for shape in [(64, 128), (128, 96), (64, 96)])
for name, matrix in zip("abc", (a, b, c)):
    np.save(f"{name}.npy", matrix)
files = ["--input=a.npy", "--input=b.npy", "--input=c.npy", "--output=result.npy"]
subprocess.run(["tospirv-run", sys.argv[1], *files], check=True, stdout=subprocess.DEVNULL)
np.testing.assert_allclose(np.load("result.npy"), c + a @ b, rtol=1e-5)
print("the result is numpy's")
