// The sum over the tokens of each sequence, as in mean pooling.
//
// INPUT: 64x512x384xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 12582912
// BYTES: 50429952

func.func @main(%x: tensor<64x512x384xf32>) -> tensor<64x384xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<64x384xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<64x384xf32>) -> tensor<64x384xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>,
                       affine_map<(i, j, k) -> (i, k)>],
      iterator_types = ["parallel", "reduction", "parallel"]}
      ins(%x : tensor<64x512x384xf32>)
      outs(%1 : tensor<64x384xf32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<64x384xf32>
  return %2 : tensor<64x384xf32>
}
