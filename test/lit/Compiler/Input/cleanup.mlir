// RUN: tospirv-opt %s --tospirv-cleanup | FileCheck %s

// CHECK-LABEL: func.func @constant_sizes
// CHECK: tensor.extract_slice %arg0[4] [4] [1] : tensor<8xf32> to tensor<4xf32>
func.func @constant_sizes(%x: tensor<8xf32>) -> tensor<?xf32> {
  %c4 = arith.constant 4 : index
  %r = tensor.extract_slice %x[%c4] [%c4] [1] : tensor<8xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: func.func @known_outcomes
// CHECK-NEXT: %[[R:.*]] = arith.negf %arg0
// CHECK-NEXT: return %[[R]]
func.func @known_outcomes(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %holds = arith.cmpi ult, %c0, %c1 : index
  cf.assert %holds, "never fails"
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %x) -> f32 {
    %negated = arith.negf %a : f32
    scf.yield %negated : f32
  }
  return %r : f32
}

// Upstream's folder would return %z.
// CHECK-LABEL: func.func @untrusted_folder
// CHECK: complex.exp
// CHECK: complex.log
func.func @untrusted_folder(%z: complex<f32>) -> complex<f32> {
  %e = complex.exp %z : complex<f32>
  %r = complex.log %e : complex<f32>
  return %r : complex<f32>
}

// A copy of a whole tensor is erased, but not one of its diagonal.
// CHECK-LABEL: func.func @copies
// CHECK-NEXT: %[[R:.*]] = linalg.generic {{.*}} iterator_types = ["parallel"]} ins(%arg0 :
// CHECK: return %arg0, %[[R]]
#whole = affine_map<(i, j) -> (i, j)>
#diagonal = affine_map<(i) -> (i, i)>
func.func @copies(%x: tensor<4x4xf32>, %y: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<4x4xf32>) {
  %a = linalg.generic {indexing_maps = [#whole, #whole], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4x4xf32>) outs(%y : tensor<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4x4xf32>
  %b = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]}
      ins(%x : tensor<4x4xf32>) outs(%y : tensor<4x4xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<4x4xf32>
  return %a, %b : tensor<4x4xf32>, tensor<4x4xf32>
}
