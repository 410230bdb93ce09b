// RUN: tospirv-opt %s --tospirv-check-shapes | FileCheck %s
// run-time-errors.mlir runs programs that fail these assertions.

// CHECK-LABEL: func.func @elementwise
// CHECK-DAG: %[[N:.*]] = tensor.dim %arg0
// CHECK-DAG: %[[M:.*]] = tensor.dim %arg1
// CHECK: %[[SAME:.*]] = arith.cmpi eq, %[[M]], %[[N]]
// CHECK: cf.assert %[[SAME]], "{{.*}}the operands differ in dimension 0"
// CHECK: arith.addf
func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = arith.addf %a, %b : tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @convolution
// CHECK: cf.assert {{.*}}dimension 0 of operand 0 is too small for the elements that are accessed
// CHECK: linalg.conv_1d
func.func @convolution(%x: tensor<?xf32>, %w: tensor<3xf32>, %y: tensor<6xf32>) -> tensor<6xf32> {
  %r = linalg.conv_1d ins(%x, %w : tensor<?xf32>, tensor<3xf32>)
                      outs(%y : tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// An op with `ArrayOpInterface` states its own assumptions.
// CHECK-LABEL: func.func @slice
// CHECK: cf.assert {{.*}}tensor.extract_slice
// CHECK: tensor.extract_slice %arg0
func.func @slice(%x: tensor<8xf32>, %i: index) -> tensor<4xf32> {
  %r = tensor.extract_slice %x[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @nothing_to_check
// CHECK-NOT: cf.assert
func.func @nothing_to_check(%c: i1, %a: tensor<?xf32>, %b: tensor<?xf32>, %s: tensor<4xf32>)
    -> (tensor<?xf32>, tensor<4xf32>) {
  %chosen = arith.select %c, %a, %b : tensor<?xf32>
  %static = arith.addf %s, %s : tensor<4xf32>
  return %chosen, %static : tensor<?xf32>, tensor<4xf32>
}
