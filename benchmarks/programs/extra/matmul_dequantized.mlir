// Weights of i8 with a scale for each row, widened inside the product.
//
// INPUT: 96x896xf32 uniform -1 1
// INPUT: 640x896xi8 ints -128 127
// INPUT: 640xf32 uniform -1 1
// FLOPS: 110100480
// BYTES: 1165824
func.func @main(
    %a: tensor<96x896xf32>,
    %w: tensor<640x896xi8>,
    %scale: tensor<640xf32>) -> tensor<96x640xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<640x896xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(n, k) -> (n, k)>,
                       affine_map<(n, k) -> (n)>,
                       affine_map<(n, k) -> (n, k)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%w, %scale : tensor<640x896xi8>, tensor<640xf32>)
      outs(%0 : tensor<640x896xf32>) {
  ^bb0(%in0: i8, %in1: f32, %out0: f32):
    %f = arith.sitofp %in0 : i8 to f32
    %s = arith.mulf %f, %in1 : f32
    linalg.yield %s : f32
  } -> tensor<640x896xf32>
  %2 = tensor.empty() : tensor<96x640xf32>
  %3 = linalg.fill ins(%c0 : f32) outs(%2 : tensor<96x640xf32>) -> tensor<96x640xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %1 : tensor<96x896xf32>, tensor<640x896xf32>)
      outs(%3 : tensor<96x640xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<96x640xf32>
  return %4 : tensor<96x640xf32>
}
