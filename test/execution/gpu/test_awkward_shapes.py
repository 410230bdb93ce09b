"""Kernels that memory bounds must meet limits.py also at shapes that the benchmarks lack."""

import pathlib
import shutil
import unittest

import kernels
import limits

TOOLS = pathlib.Path(shutil.which("tospirv-run")).parent
CHIP = kernels.CHIPS["navi21"]
PAD = """
  %zero = arith.constant 0.0 : {t}
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {{
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : {t}
  }} : tensor<16x96x56x56x{t}> to tensor<16x96x58x58x{t}>
"""
PROGRAMS = {
    "pad of short rows": f"""
func.func @main(%x: tensor<16x96x56x56xf16>) -> tensor<16x96x58x58xf16> {{
  {PAD.format(t="f16")}
  return %padded : tensor<16x96x58x58xf16>
}}""",
    "padded depthwise convolution": f"""
!T = tensor<16x96x56x56xf32>
func.func @main(%x: !T, %weights: tensor<96x3x3xf32>, %init: !T) -> !T {{
  {PAD.format(t="f32")}
  %0 = linalg.depthwise_conv_2d_nchw_chw
      ins(%padded, %weights : tensor<16x96x58x58xf32>, tensor<96x3x3xf32>) outs(%init : !T) -> !T
  return %0 : !T
}}""",
    **{
        f"sum over batch and {side} x {side} pixels": f"""
!T = tensor<64x512x{side}x{side}xf32>
func.func @main(%x: !T, %init: tensor<512xf32>) -> tensor<512xf32> {{
  %0 = linalg.reduce {{ arith.addf }} ins(%x : !T) outs(%init : tensor<512xf32>)
      dimensions = [0, 2, 3]
  return %0 : tensor<512xf32>
}}"""
        for side in (14, 27)
    },
    "short sum with a wider consumer": """
!T = tensor<257x384xf32>
func.func @main(%x: tensor<6x257x384xf32>, %init: !T) -> tensor<257x384xf64> {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<6x257x384xf32>) outs(%init : !T)
      dimensions = [0]
  %1 = arith.extf %0 : !T to tensor<257x384xf64>
  return %1 : tensor<257x384xf64>
}""",
    "short sum of small images": """
!T = tensor<2048x7x7xf32>
func.func @main(%x: tensor<4x2048x7x7xf32>, %init: !T) -> !T {
  %0 = linalg.reduce { arith.addf } ins(%x : tensor<4x2048x7x7xf32>) outs(%init : !T)
      dimensions = [0]
  return %0 : !T
}""",
}


class AwkwardShapes(unittest.TestCase):
    def test_no_faults(self):
        compiler = kernels.Compiler(TOOLS, kernels.fetch_driver(), CHIP, pathlib.Path())
        path = pathlib.Path("program.mlir")
        for name, text in PROGRAMS.items():
            with self.subTest(name):
                path.write_text(text)
                faults = limits.find_faults(text, compiler.measure(path), CHIP)
                self.assertEqual([message for _, _, message in faults], [])


if __name__ == "__main__":
    unittest.main()
