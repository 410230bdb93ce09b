// RUN: tospirv-opt %s --tospirv-cut-long-reductions | FileCheck %s

#sum = {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}

module attributes {tospirv.target = #tospirv.target<{quirks = {max_loop_iterations = 65535}}, index_bitwidth = 32>} {

// Three pieces of half the limit, and then the rest.
// CHECK-LABEL: func.func @static
// CHECK: %[[PIECES:.*]] = scf.for %[[K:.*]] = %{{.*}} iter_args(%[[SUM:.*]] = %arg1)
// CHECK: tensor.extract_slice %arg0[%[[K]]] [32767] [1]
// CHECK: linalg.generic {{.*}} outs(%[[SUM]] :
// CHECK: tensor.extract_slice %arg0[98301] [1699] [1]
// CHECK: linalg.generic {{.*}} outs(%[[PIECES]] :
func.func @static(%x: tensor<100000xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic #sum ins(%x : tensor<100000xf32>) outs(%init : tensor<f32>) {
  ^bb0(%v: f32, %sum: f32):
    %s = arith.subf %v, %sum : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: func.func @dynamic
// CHECK: scf.for %[[K:.*]] = %{{.*}} iter_args
// CHECK: %[[COUNT:.*]] = arith.min
// CHECK: tensor.extract_slice %arg0[%[[K]]] [%[[COUNT]]] [1]
func.func @dynamic(%x: tensor<?xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic #sum ins(%x : tensor<?xf32>) outs(%init : tensor<f32>) {
  ^bb0(%v: f32, %sum: f32):
    %s = arith.subf %v, %sum : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// The invocations of a workgroup can share a sum, so it is left whole.
// CHECK-LABEL: func.func @any_order
// CHECK-NEXT: linalg.generic
func.func @any_order(%x: tensor<?xf32>, %init: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic #sum ins(%x : tensor<?xf32>) outs(%init : tensor<f32>) {
  ^bb0(%v: f32, %sum: f32):
    %s = arith.addf %v, %sum : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

}
