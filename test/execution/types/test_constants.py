"""A constant global has the same elements however its initial value is written."""

import numpy as np

import device

RESOURCES = """{-# dialect_resources: {builtin: {
  bits: "0x0100000000010101", floats: "0x040000000000803F000000400000404000008040"}} #-}"""

# The shape, the element type and its dtype, the initial value, and the elements.
CASES = [
    ("2x2", "i1", "?", "dense_resource<bits>", [0, 1, 1, 1]),
    ("4", "i1", "?", "dense_resource<bits>", [0, 1, 1, 1]),
    ("4", "f32", "f4", "dense_resource<floats>", [1, 2, 3, 4]),
    ("4", "i16", "i2", "sparse<[[2]], [-7]>", [0, 0, -7, 0]),
    (
        "4",
        "index",
        "u4",
        "dense<[-2147483648, -1, 0, 4294967295]>",
        [2**31, 2**32 - 1, 0, 2**32 - 1],
    ),
    ("2x2", "complex<f32>", "c8", "dense<(1.0, 2.0)>", [1 + 2j] * 4),
    ("4", "complex<f16>", "u4", "dense<(1.0, 2.0)>", [0x40003C00] * 4),
]

for target in ("minimal", "full"):
    for shape, element, dtype, value, want in CASES:
        table, out = f"memref<{shape}x{element}>", f"memref<64x{element}>"
        body = f"""
        %table = memref.get_global @table : {table}
        %flat = memref.reinterpret_cast %table to offset: [0], sizes: [4], strides: [1]
            : {table} to memref<4x{element}>
        %at = affine.apply affine_map<(i) -> (i mod 4)>(%i)
        %element = memref.load %flat[%at] : memref<4x{element}>
        memref.store %element, %out[%i] : {out}"""
        top = f'memref.global "private" constant @table : {table} = {value}'
        [got] = device.run(target, f"%out: {out}", body, [np.zeros(64, dtype)], 64, top, RESOURCES)
        device.expect_equal(f"{value} on {target}", got, want * 16)
device.finish()
