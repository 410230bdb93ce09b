// RUN: tospirv-opt %s --tospirv-split-reductions | FileCheck %s

module attributes {tospirv.target = #tospirv.target<{quirks = {max_loop_iterations = 65535}}, index_bitwidth = 32>} {

// CHECK-LABEL: func.func @sum
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: iterator_types = ["reduction"]
func.func @sum(%x: tensor<100000xf32>, %y: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<100000xf32>) outs(%y : tensor<f32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

// In half precision the order of a sum matters, so it is not split.
// CHECK-LABEL: func.func @sum_of_halves
// CHECK-NOT: "parallel"
// CHECK: return
func.func @sum_of_halves(%x: tensor<100000xf16>, %y: tensor<f16>) -> tensor<f16> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<100000xf16>) outs(%y : tensor<f16>) {
  ^bb0(%v: f16, %o: f16):
    %s = arith.addf %v, %o : f16
    linalg.yield %s : f16
  } -> tensor<f16>
  return %r : tensor<f16>
}

// CHECK-LABEL: func.func @short_sum
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg0 : tensor<1000xf32>) outs(%arg1 : tensor<f32>)
func.func @short_sum(%x: tensor<1000xf32>, %y: tensor<f32>) -> tensor<f32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<1000xf32>) outs(%y : tensor<f32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %r : tensor<f32>
}

}
