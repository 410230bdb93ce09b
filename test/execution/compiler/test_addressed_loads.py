"""A load that no invocation makes must not happen, even through a device address.

Nothing keeps such a load within its array, and lavapipe runs some code with all lanes masked off.
Here the load would be gigabytes away, and so crash the process.
"""

import pathlib
import subprocess

import numpy as np

from runs import Bundle

TEMPLATE = """func.func @main(%table: memref<9xf32>, %result: memref<1xf32>, %n: index) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0.0 : f32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {{
    %is_inside = arith.cmpi ult, %n, %c9 : index
    %found = scf.if %is_inside -> f32 {{
      %last = scf.for %i = {bounds} step %c1 iter_args(%before = %zero) -> f32 {{
        %at = {index}
        %element = memref.load %table[%at] : memref<9xf32>
        %sum = arith.addf %before, %element : f32
        scf.yield {yielded} : f32
      }}
      scf.yield %last : f32
    }} else {{
      scf.yield %zero : f32
    }}
    memref.store %found, %result[%c0] : memref<1xf32>
    gpu.terminator
  }}
  return
}}"""
TABLE = np.arange(1, 10, dtype=np.float32)
SAME, MULTIPLE = "arith.addi %n, %c0 : index", "arith.muli %i, %n : index"


def check(bounds, index, yielded, wanted):
    """`wanted` is the result for an `n` of 3."""
    text = TEMPLATE.format(bounds=bounds, index=index, yielded=yielded)
    bundle = Bundle("bundle", text, "--target=own.json", "--max-specializations=0")
    for n, result in [(3, wanted), (90_000_000, 0), (500_000_000, 0)]:
        inputs = [TABLE, np.float32([-1]), np.int64(n)]
        bundle.check("main", inputs, [TABLE, np.float32([result])])


if __name__ == "__main__":
    pathlib.Path("own.json").write_bytes(subprocess.check_output(["tospirv-run", "--dump-target"]))
    # The driver would unroll the first three loops, and leave little or nothing but one load.
    check("%c0 to %c2", SAME, "%element", 4)
    check("%c0 to %c2", MULTIPLE, "%element", 4)
    check("%c0 to %c2", SAME, "%sum", 8)
    check("%c0 to %c9", SAME, "%sum", 36)
    check("%n to %c9", "arith.addi %i, %c0 : index", "%sum", 39)
