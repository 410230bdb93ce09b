"""Kernels that differ only in a constant offset are one, and still right."""

import numpy as np

from runs import Bundle

random = np.random.default_rng(0)
x = random.uniform(-1, 1, (6, 256)).astype(np.float32)
MATRIX = "6x256xf32"


def check(name, text, inputs, wanted, kernels):
    bundle = Bundle(name, text)
    assert len(bundle.kernels) == kernels, (name, [kernel["name"] for kernel in bundle.kernels])
    bundle.check("main", inputs, wanted)
    return bundle


# Slices. Those at 1 and 3 cannot be loaded four at a time, so they get a kernel of their own.
starts = [(0, 0), (1, 64), (4, 128), (0, 1), (2, 3)]
part = "tensor<2x64xf32>"
lines = [
    f"""%s{n} = tensor.extract_slice %x[{row}, {column}] [2, 64] [1, 1] : tensor<{MATRIX}> to {part}
    %r{n} = arith.mulf %s{n}, %s{n} : {part}"""
    for n, (row, column) in enumerate(starts)
]
types = ", ".join([part] * len(starts))
text = f"""func.func @main(%x: tensor<{MATRIX}>) -> ({types}) {{
    {" ".join(lines)}
    return {", ".join(f"%r{n}" for n in range(len(starts)))} : {types}
}}"""
wanted = [x[row : row + 2, column : column + 64] ** 2 for row, column in starts]
check("slices", text, [x], wanted, kernels=2)

# The parts of a concatenation, as insertions and as copies to views.
y = random.uniform(-1, 1, (6, 64)).astype(np.float32)
columns = [0, 128, 192]
steps = [x]
for column in columns:
    steps.append(steps[-1].copy())
    steps[-1][:, column : column + 64] = y
lines = [
    f"""%x{n + 1} = tensor.insert_slice %y into %x{n}[0, {column}] [6, 64] [1, 1]
        : tensor<6x64xf32> into tensor<{MATRIX}>"""
    for n, column in enumerate(columns)
]
types = ", ".join([f"tensor<{MATRIX}>"] * 3)
text = f"""func.func @main(%x0: tensor<{MATRIX}>, %y: tensor<6x64xf32>) -> ({types}) {{
    {" ".join(lines)}
    return %x1, %x2, %x3 : {types}
}}"""
check("insertions", text, [x, y], steps[1:], kernels=1)

views = [f"memref<6x64xf32, strided<[256, 1], offset: {column}>>" for column in columns]
lines = [
    f"""%v{column} = memref.subview %x[0, {column}] [6, 64] [1, 1] : memref<{MATRIX}> to {view}
    linalg.copy ins(%y : memref<6x64xf32>) outs(%v{column} : {view})"""
    for column, view in zip(columns, views)
]
text = f"""func.func @main(%x: memref<{MATRIX}>, %y: memref<6x64xf32>) {{
    {" ".join(lines)}
    return
}}"""
check("views", text, [x, y], [steps[-1], y], kernels=1)

# An unrolled loop around a parallel one.
lines = [
    f"""%from{row} = arith.constant {row - 1} : index
    %to{row} = arith.constant {row} : index
    scf.forall (%i) in (256) {{
      %a = memref.load %x[%from{row}, %i] : memref<{MATRIX}>
      %b = memref.load %x[%to{row}, %i] : memref<{MATRIX}>
      %sum = arith.addf %a, %b : f32
      memref.store %sum, %x[%to{row}, %i] : memref<{MATRIX}>
    }}"""
    for row in range(3, 6)
]
text = f"func.func @main(%x: memref<{MATRIX}>) {{ {' '.join(lines)} return }}"
check("unrolled", text, [x], [np.concatenate([x[:2], x[2:].cumsum(0)])], kernels=1)

# An offset that the host computes is an argument already, and is no constant of a similar kernel.
lines = [
    f"""scf.forall (%i) in (64) {{
      %from = arith.addi %i, {offset} : index
      %to = arith.addi %i, %c128 : index
      %a = memref.load %x[%i] : memref<256xf32>
      %b = memref.load %x[%from] : memref<256xf32>
      %sum = arith.addf %a, %b : f32
      memref.store %sum, %x[%to] : memref<256xf32>
    }}"""
    for offset in ["%c3", "%rest"]
]
text = f"""func.func @main(%x: memref<256xf32>, %n: index) {{
    %c3 = arith.constant 3 : index
    %c8 = arith.constant 8 : index
    %c128 = arith.constant 128 : index
    %rest = arith.remui %n, %c8 : index
    {" ".join(lines)}
    return
}}"""
row = x[0].copy()
row[128:192] = row[:64] + row[5:69]
check("computed", text, [x[0], np.int64(13)], [row], kernels=2)
