"""Programs of many alike steps are right, and their steps share a few kernels."""

import numpy as np

from runs import Bundle

STEPS = 40
rng = np.random.default_rng(0)


def test_wide_concat():
    for dim, piece in enumerate(["tensor<?x3xi32>", "tensor<3x?xi32>"]):
        names = [f"%x{n}" for n in range(STEPS)]
        text = f"""func.func @main({", ".join(f"{name}: {piece}" for name in names)}) -> {piece} {{
          %all = tensor.concat dim({dim}) {", ".join(names)}
              : ({", ".join([piece] * STEPS)}) -> {piece}
          return %all : {piece}
        }}"""
        bundle = Bundle(f"concat{dim}", text, "--max-specializations=0")
        shapes = (np.roll([rng.integers(5), 3], dim) for _ in names)
        inputs = [rng.integers(1000, size=shape, dtype=np.int32) for shape in shapes]
        bundle.check("main", inputs, [np.concatenate(inputs, dim)])
        assert len(bundle.kernels) <= 2, bundle.kernels


def test_carried_scalar():
    matrix = "tensor<4x4xf32>"
    lines = [f"func.func @main(%x0: {matrix}, %w: {matrix}, %rate0: f32) -> {matrix} {{"]
    lines += [f"%zero = arith.constant dense<0.0> : {matrix}", "%decay = arith.constant 0.99 : f32"]
    x, w = np.ones((4, 4), np.float32), rng.random((4, 4), np.float32) / 2
    inputs, rate = [x, w, np.float32(1.25)], np.float32(1.25)
    for n in range(STEPS):
        lines.append(f"""%rate{n + 1} = arith.mulf %rate{n}, %decay : f32
          %s{n} = tensor.splat %rate{n + 1} : {matrix}
          %p{n} = linalg.matmul ins(%x{n}, %w : {matrix}, {matrix})
              outs(%zero : {matrix}) -> {matrix}
          %x{n + 1} = arith.mulf %p{n}, %s{n} : {matrix}""")
        rate *= np.float32(0.99)
        x = x @ w * rate
    bundle = Bundle("decay", "\n".join([*lines, f"return %x{STEPS} : {matrix} }}"]))
    bundle.check("main", inputs, [x], tolerance=1e-4)
    assert len(bundle.kernels) <= 10, bundle.kernels


test_wide_concat()
test_carried_scalar()
