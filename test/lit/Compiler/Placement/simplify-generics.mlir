// RUN: tospirv-opt %s --tospirv-simplify-generics | FileCheck %s

#id = affine_map<(i, j) -> (i, j)>

// The unit dimension and the unused input go, and %init gives only its sizes.
// CHECK-LABEL: func.func @operands
// CHECK-DAG: %[[X:.*]] = tensor.collapse_shape %arg0
// CHECK-DAG: %[[EMPTY:.*]] = tensor.empty() : tensor<8xf32>
// CHECK: linalg.generic {{.*}} ins(%[[X]] : tensor<8xf32>) outs(%[[EMPTY]] :
// CHECK: tensor.expand_shape
func.func @operands(%x: tensor<1x8xf32>, %unused: tensor<1x8xf32>, %init: tensor<1x8xf32>)
    -> tensor<1x8xf32> {
  %r = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x, %unused : tensor<1x8xf32>, tensor<1x8xf32>) outs(%init : tensor<1x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %e = math.exp %a : f32
    linalg.yield %e : f32
  } -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}

// CHECK-LABEL: func.func @splat
// CHECK: linalg.generic
// CHECK: %[[TWO:.*]] = arith.constant 2.000000e+00 : f32
// CHECK: linalg.yield %[[TWO]]
func.func @splat() -> tensor<64xf32> {
  %r = arith.constant dense<2.0> : tensor<64xf32>
  return %r : tensor<64xf32>
}
