// Front ends compute a variance and a mean apart. Neither uses the other, but
// they have the same rows, so the normalization is still one kernel.
// RUN: tospirv-opt %s --linalg-to-spirv="target=%S/../Inputs/no-fallbacks.json max-specializations=0" | FileCheck %s
// RUN: %check_program %s

// CASE odd
// INPUT: 5x100xf32 uniform 1 2
// CASE empty
// INPUT: 0x100xf32 uniform 1 2

// CHECK: tospirv.dispatch
// CHECK-NOT: tospirv.dispatch
func.func @main(%x: tensor<?x100xf32>) -> tensor<?x100xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x100xf32>
  %zeros = tensor.splat %zero[%n] : tensor<?xf32>
  %squares = arith.mulf %x, %x : tensor<?x100xf32>
  %power = linalg.reduce { arith.addf } ins(%squares : tensor<?x100xf32>)
                                        outs(%zeros : tensor<?xf32>) dimensions = [1]
  %scale = math.rsqrt %power : tensor<?xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?x100xf32>)
                                      outs(%zeros : tensor<?xf32>) dimensions = [1]
  %sums = linalg.broadcast ins(%sum : tensor<?xf32>) outs(%x : tensor<?x100xf32>) dimensions = [1]
  %centered = arith.subf %x, %sums : tensor<?x100xf32>
  %scales = linalg.broadcast ins(%scale : tensor<?xf32>) outs(%x : tensor<?x100xf32>) dimensions = [1]
  %result = arith.mulf %centered, %scales : tensor<?x100xf32>
  return %result : tensor<?x100xf32>
}
