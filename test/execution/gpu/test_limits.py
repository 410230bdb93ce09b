"""Each check of limits.py must fail for a kernel that is forced to take a bad strategy."""

import pathlib
import shutil
import subprocess
import sys
import unittest

import kernel_source
import kernels
import limits

TOOLS = pathlib.Path(shutil.which("tospirv-run")).parent
MATMUL = """// INNER-LOOP: {loop}
func.func @main(%a: tensor<1024x4096x{t}>, %b: tensor<4096x4096x{t}>, %c: tensor<1024x4096x{sum}>)
    -> tensor<1024x4096x{sum}> {{
  %0 = linalg.matmul {{tospirv.strategy = #tospirv.strategy<{strategy}>}}
      ins(%a, %b : tensor<1024x4096x{t}>, tensor<4096x4096x{t}>)
      outs(%c : tensor<1024x4096x{sum}>) -> tensor<1024x4096x{sum}>
  return %0 : tensor<1024x4096x{sum}>
}}
"""
MATVEC = """
func.func @main(%x: tensor<4096x4096xf32>, %v: tensor<{n}xf32>, %y: tensor<4096xf32>)
    -> tensor<4096xf32> {{
  %0 = linalg.generic {{
      indexing_maps = [affine_map<(i, j) -> (i, {index})>, affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}}
      ins(%x, %v : tensor<4096x4096xf32>, tensor<{n}xf32>) outs(%y : tensor<4096xf32>)
      attrs = {{tospirv.strategy = #tospirv.strategy<{strategy}>}} {{
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %product = arith.mulf %a, %b : f32
    %next = arith.addf %sum, %product : f32
    linalg.yield %next : f32
  }} -> tensor<4096xf32>
  return %0 : tensor<4096xf32>
}}
"""


def along(loop, invocations):
    return f"<loops = [{loop}], invocations = {invocations}>"


def matmul(strategy, loop="fma", t="f32"):
    return MATMUL.format(t=t, sum="i32" if t == "i8" else "f32", strategy=strategy, loop=loop)


def matvec(strategy, step=1):
    return MATVEC.format(strategy=strategy, n=4096 // step, index=f"j * {step}")


def measure(text, chip):
    path = pathlib.Path("program.mlir")
    path.write_text(text)
    compiler = kernels.Compiler(TOOLS, kernels.fetch_driver(), kernels.CHIPS[chip], pathlib.Path())
    return compiler.measure(path)


def find_faults(text, chip="navi21"):
    faults = limits.find_faults(text, measure(text, chip), kernels.CHIPS[chip])
    return {check: message for _, check, message in faults}


class Limits(unittest.TestCase):
    def test_good_strategy(self):
        self.assertEqual(find_faults(matvec("tile = [1, 4] reducers = 64"), "polaris10"), {})

    def test_spills(self):
        faults = find_faults(matmul(f"tile = [20, 16, 1] axes = [{along(1, 64)}]"))
        self.assertRegex(faults["spills"], r"Spilled VGPRs: \d+")

    def test_barriers(self):
        faults = find_faults(matvec(f"tile = [1, 16] axes = [{along(0, 128)}] staging = 1"))
        self.assertRegex(faults["barriers"], r"\d{3} barriers, where 4 are allowed")

    def test_lines_and_fill(self):
        faults = find_faults(matvec(f"tile = [1, 1] axes = [{along(0, 256)}]"), "polaris10")
        self.assertEqual(faults["lines"], "loads of binding 0 touch 16.00 times the least")
        self.assertRegex(faults["fill"], "16 workgroups on 36 compute units move 68.2 MB")
        faults = find_faults(matvec(f"tile = [1, 1] axes = [{along(0, 64)}]"), "polaris10")
        self.assertRegex(faults["fill"], "64 subgroups on 144 SIMDs")

    def test_array_with_gaps_is_exempt(self):
        text = matvec("tile = [1, 1] reducers = 64", step=4)
        (kernel,) = measure(text, "polaris10")
        self.assertEqual((kernel.arrays[0, False].ratio, kernel.source.strided), (4, {0}))
        self.assertIsNone(limits.check_lines(kernel, kernels.CHIPS["polaris10"]))

    def test_inner_loops(self):
        plain = f"tile = [1, 1, 1] axes = [{along(1, 64)}]"
        self.assertRegex(find_faults(matmul(plain))["fma"], r"^\d\d?\.\d% of the loop is FMA")
        faults = find_faults(matmul(plain, "matrices", "f16"), "navi31")
        self.assertEqual(faults["matrices"], "no WMMA")
        faults = find_faults(matmul(plain, "bytes", "i8"))
        self.assertEqual(faults["bytes"], "no WMMA and no dot product")

    def test_figures_of_matrices(self):
        # No strategy lands just on either side of the limits, so the machine code is made up.
        (kernel,) = measure(matvec("tile = [1, 4] reducers = 64"), "polaris10")
        for loads, waves, fault in [
            (6, 8, None),
            (7, 8, "3.50 LDS loads for each WMMA"),
            (6, 7, "only 7 waves"),
        ]:
            body = loads * "\tds_load_b128 v[0:3], v4\n" + 2 * "\tv_wmma_f32_16x16x16_f16 v[8:15]\n"
            kernel.code = kernels.MachineCode(f"BB1:\n{body}\ts_branch BB1\n\tds_load_b32 v0, v4\n")
            kernel.statistics[limits.WAVES] = waves
            self.assertEqual(limits.check_matrices(kernel, kernels.CHIPS["navi31"]), fault)

    def test_views(self):
        for sizes, strides, has_gaps in [
            ("8, 8", "8, 1", False),
            ("8, 8", "1, 8", False),
            ("8, 32", "100, 1", False),
            ("8, 31", "100, 1", True),
            ("8, 1", "100, 1", True),
            ("8, 64", "128, 2", True),
            ("%n, %m", "%m, 1", False),
            ("%n", "%s", True),
            ("", "", False),
        ]:
            view = f"%a to offset: [0], sizes: [{sizes}], strides: [{strides}] : memref<?xf32> to"
            self.assertEqual(kernel_source.has_gaps(view, 128), has_gaps, view)

    def test_command(self):
        pathlib.Path("bad.mlir").write_text(matvec(f"tile = [1, 1] axes = [{along(0, 256)}]"))
        script = pathlib.Path(__file__).with_name("check_kernels.py")
        command = [sys.executable, script, "bad.mlir", "--chip=navi31", f"--bin={TOOLS}"]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        self.assertRegex(done.stdout, r"(?s)^FAILED  bad navi31 \w+ lines: .*\n0 as expected of 1")
        self.assertEqual(done.returncode, 1)


if __name__ == "__main__":
    unittest.main()
