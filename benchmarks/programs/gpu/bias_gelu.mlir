// A bias for each column, and a GELU.
//
// INPUT: 4096x3072xf32 uniform -1 1
// INPUT: 3072xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-5
// FLOPS: 75497472
// BYTES: 100675584

func.func @main(%x: tensor<4096x3072xf32>, %bias: tensor<3072xf32>) -> tensor<4096x3072xf32> {
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %sqrt_half = arith.constant 0.70710678 : f32
  %0 = tensor.empty() : tensor<4096x3072xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %bias : tensor<4096x3072xf32>, tensor<3072xf32>)
      outs(%0 : tensor<4096x3072xf32>) {
  ^bb0(%v: f32, %b: f32, %out: f32):
    %biased = arith.addf %v, %b : f32
    %scaled = arith.mulf %biased, %sqrt_half : f32
    %erf = math.erf %scaled : f32
    %gate = arith.addf %erf, %one : f32
    %halved = arith.mulf %biased, %half : f32
    %gelu = arith.mulf %halved, %gate : f32
    linalg.yield %gelu : f32
  } -> tensor<4096x3072xf32>
  return %1 : tensor<4096x3072xf32>
}
