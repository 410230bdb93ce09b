"""Usage: run_matrices.py MODULE.spv  Runs the kernel of matrices.mlir, and compares with numpy."""

import pathlib
import sys

import numpy as np

import vkrun

random = np.random.default_rng(0)
a, b, c = (random.integers(-4, 5, (8, columns)).astype("f2") for columns in (8, 16, 16))
with vkrun.Runner("--matrices") as runner:
    buffers = dict(enumerate(each.tobytes() for each in (a, b, c)))
    after, _ = runner.dispatch(pathlib.Path(sys.argv[1]).read_bytes(), "main", [2, 1, 1], buffers)
np.testing.assert_array_equal(np.frombuffer(after[2], "f2").reshape(c.shape), c + a @ b)
