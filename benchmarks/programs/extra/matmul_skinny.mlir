// A few tokens through a wide layer, with the weights stored by rows.
//
// INPUT: 6x1792xf32 uniform -1 1
// INPUT: 1536x1792xf32 uniform -1 1
// FLOPS: 33030144
// BYTES: 11089920
func.func @main(
    %a: tensor<6x1792xf32>,
    %b: tensor<1536x1792xf32>) -> tensor<6x1536xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<6x1536xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<6x1536xf32>) -> tensor<6x1536xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<6x1792xf32>, tensor<1536x1792xf32>)
      outs(%1 : tensor<6x1536xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %p = arith.mulf %in0, %in1 : f32
    %s = arith.addf %out0, %p : f32
    linalg.yield %s : f32
  } -> tensor<6x1536xf32>
  return %2 : tensor<6x1536xf32>
}
