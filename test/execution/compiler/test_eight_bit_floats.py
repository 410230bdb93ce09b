"""8-bit floats as arguments and results.

The compiler and tospirv-run know these formats from separate sources, so each checks the other.
"""

import pathlib
import unittest

import numpy as np

from bundles import TestCase, identity

FORMATS = ["E5M2", "E4M3", "E3M4", "E4M3FN", "E5M2FNUZ", "E4M3FNUZ", "E4M3B11FNUZ", "E8M0FNU"]
PROGRAM = """
func.func @main(%bytes: tensor<?xf8>, %floats: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf8>) {
  %extended = arith.extf %bytes : tensor<?xf8> to tensor<?xf32>
  %rounded = arith.truncf %floats to_nearest_even : tensor<?xf32> to tensor<?xf8>
  return %extended, %rounded : tensor<?xf32>, tensor<?xf8>
}
"""


class EightBitFloats(TestCase):
    def test_every_value_and_every_tie(self):
        for name in FORMATS:
            with self.subTest(name):
                self.check(f"f8{name}")

    def check(self, name):
        # The first value of f8E8M0FNU is subnormal in f32, which a device may flush.
        codes = np.arange(name == "f8E8M0FNU", 256).astype("u1").view("V1")
        [printed] = self.lines(identity(f"?x{name}"), codes)
        values = np.array(printed.split("=")[1].split(","), "f4")
        finite = np.unique(values[np.isfinite(values)]).astype("f8")
        fractions = [0.25, 0.75] if name == "f8E8M0FNU" else [0.25, 0.5, 0.75]
        between = [finite[:-1] + fraction * np.diff(finite) for fraction in fractions]
        floats = np.concatenate([values[~np.isnan(values)], *between]).astype("f4")
        text = ",".join(map(repr, floats.tolist()))
        self.lines(identity(f"?x{name}"), f"--input={text}", "--output=parsed.npy")

        pathlib.Path("a.mlir").write_text(PROGRAM.replace("f8", name))
        self.gives([values, np.load("parsed.npy")], "a.mlir", codes, floats)
        too_large = finite[-1] + 1.01 * (finite[-1] - finite[-2])
        self.refuses(f"is not a value of type {name}", identity(name), f"--input={too_large}")


unittest.main()
