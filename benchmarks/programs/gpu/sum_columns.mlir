// The sum of each column, as in the gradient of a bias.
//
// INPUT: 16384x1024xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=2e-2
// FLOPS: 16777216
// BYTES: 67112960

func.func @main(%x: tensor<16384x1024xf32>) -> tensor<1024xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1024xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1024xf32>) -> tensor<1024xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "parallel"]}
      ins(%x : tensor<16384x1024xf32>)
      outs(%1 : tensor<1024xf32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<1024xf32>
  return %2 : tensor<1024xf32>
}
