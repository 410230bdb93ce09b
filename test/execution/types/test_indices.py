"""A case of a switch means the same 32-bit index as a constant of that value does."""

import numpy as np

import device

# No index equals the last, although its low bits are 5.
CASES = [7, -2, 2**31 - 1, 2**31, 3000000000, 2**32 - 1, 2**32 + 5]

arms = "".join(
    f"case {case} {{\n%_{n} = arith.constant {n} : i32\nscf.yield %_{n} : i32\n}}\n"
    for n, case in enumerate(CASES)
)
program = f"""
%r = scf.index_switch %key -> i32
{arms}default {{
  %_none = arith.constant -1 : i32
  scf.yield %_none : i32
}}"""
keys = np.array([7, 2**32 - 2, 2**31 - 1, 2**31, 3000000000, 2**32 - 1, 5, 0], np.uint32)
[got] = device.evaluate("minimal", {"key": ("index", keys)}, "i32", np.int32, [program])
device.expect_equal("scf.index_switch", got, [0, 1, 2, 3, 4, 5, -1, -1], keys)
device.finish()
