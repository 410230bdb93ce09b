// The sum of each row.
//
// INPUT: 4096x4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 16777216
// BYTES: 67125248

func.func @main(%x: tensor<4096x4096xf32>) -> tensor<4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<4096xf32>) -> tensor<4096xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<4096x4096xf32>)
      outs(%1 : tensor<4096xf32>) {
  ^bb0(%v: f32, %out: f32):
    %sum = arith.addf %out, %v : f32
    linalg.yield %sum : f32
  } -> tensor<4096xf32>
  return %2 : tensor<4096xf32>
}
