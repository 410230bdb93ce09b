// The sum of a whole array.
//
// INPUT: 4096x4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-3 atol=1
// FLOPS: 16777216
// BYTES: 67108868

func.func @main(%x: tensor<4096x4096xf32>) -> tensor<f32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<f32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<f32>) -> tensor<f32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<4096x4096xf32>)
      outs(%1 : tensor<f32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<f32>
  return %2 : tensor<f32>
}
