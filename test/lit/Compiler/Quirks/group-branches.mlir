// RUN: tospirv-compile %s -o %t --mlir-disable-threading \
// RUN:   --mlir-print-ir-after=tospirv-group-branches 2>&1 | FileCheck %s

// The source of the pad may be empty, so each of the 12 unrolled loads is in a
// branch. They become a group of ten and one of two. The suite `swiftshader`
// runs programs that need this.
// CHECK: spirv.mlir.loop
// CHECK: %[[TRUE:.*]] = spirv.IEqual %[[ID:.*]], %[[ID]]
// CHECK: spirv.mlir.selection
// CHECK-NEXT: spirv.BranchConditional %[[TRUE]]
// CHECK-COUNT-10: spirv.mlir.selection
// CHECK-NOT: spirv.mlir.selection
// CHECK: spirv.IEqual %[[ID:.*]], %[[ID]]
// CHECK-COUNT-3: spirv.mlir.selection
func.func @main(%x: tensor<?xf32>, %init: tensor<f32>) -> tensor<f32> {
  %c0 = arith.constant 0 : index
  %c240 = arith.constant 240 : index
  %one = arith.constant 1.0 : f32
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %rest = arith.subi %c240, %size : index
  %padded = tensor.pad %x low[0] high[%rest] {
  ^bb0(%i: index):
    tensor.yield %one : f32
  } : tensor<?xf32> to tensor<240xf32>
  %sum = linalg.reduce { arith.addf } ins(%padded : tensor<240xf32>) outs(%init : tensor<f32>)
      dimensions = [0] {tospirv.strategy = #tospirv.strategy<tile = [12]>}
  return %sum : tensor<f32>
}
