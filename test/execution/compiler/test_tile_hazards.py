"""The programs of Inputs/tile_hazards.mlir beside numpy. Stock bufferization gets some wrong."""

import pathlib

import numpy as np

from runs import Bundle

PROGRAM = (pathlib.Path(__file__).with_name("Inputs") / "tile_hazards.mlir").read_text()
bundle = Bundle("hazards", PROGRAM, "--target=vulkan-minimal")
x = np.arange(1, 601, dtype="f4")
nines = np.full(16, 9, "f4")

sums = x[:20].reshape(5, 4).cumsum(0).ravel()
bundle.check("carried_in_global", [x[:16], nines], [x[:16], sums[:16]])
bundle.check("neighbor_by_cast", [x[:20]], [sums])
matrices = [x[:4].reshape(2, 2), nines[:4].reshape(2, 2)]
bundle.check("diagonal", matrices, [[[1, 9], [9, 2], [3, 9], [9, 4]]])
bundle.check("last_of_row", [np.zeros((2, 0), "f4"), x[:2], nines[:1]], [[9, 9]])
rows = x.reshape(2, 300)
bundle.check("shift", [rows], [np.hstack([rows[:, 1:], rows[:, -1:]])])
bundle.check("masked_update", [x[:8], np.int64(2)], [[2, 4, 3, 4, 10, 12, 7, 8]])
bundle.check("chosen_memref", [x[:4], nines[:4]], [2 * x[:4], [1, 2, 9, 9]])
bundle.check("initial_values", [x[:4]], [x[:4] + 1])
tiles = 2 * x[:8].reshape(2, 4)
bundle.check("carried_tensor", [x[:8], np.int64(2)], [(tiles + tiles[:, -1:]).ravel()])
bundle.check("carried_memref", [x[:4]], [[1, 4, 6, 16]])
large = np.int32([100000, 3, 70000, 2**31 - 1])
bundle.check("wide_index", [large], [large.astype("i8") ** 2 % 1000003])
bundle.check("long_loop", [x[:8]], [x[:8] + 100000])
