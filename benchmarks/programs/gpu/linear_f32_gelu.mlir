// The first layer of an MLP of Whisper-small's encoder, with its bias and GELU.
//
// INPUT: 1500x768xf32 uniform -1 1
// INPUT: 3072x768xf32 normal 0 0.05
// INPUT: 3072xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 7077888000
// BYTES: 32489472

func.func @main(
    %x: tensor<1500x768xf32>,
    %w: tensor<3072x768xf32>,
    %bias: tensor<3072xf32>) -> tensor<1500x3072xf32> {
  %zero = arith.constant 0.0 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32
  %sqrt_half = arith.constant 0.70710678 : f32
  %0 = tensor.empty() : tensor<1500x3072xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1500x3072xf32>) -> tensor<1500x3072xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<1500x768xf32>, tensor<3072x768xf32>)
      outs(%1 : tensor<1500x3072xf32>) {
  ^bb0(%l: f32, %r: f32, %out: f32):
    %product = arith.mulf %l, %r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<1500x3072xf32>
  %3 = tensor.empty() : tensor<1500x3072xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%2, %bias : tensor<1500x3072xf32>, tensor<3072xf32>)
      outs(%3 : tensor<1500x3072xf32>) {
  ^bb0(%v: f32, %b: f32, %out: f32):
    %biased = arith.addf %v, %b : f32
    %scaled = arith.mulf %biased, %sqrt_half : f32
    %erf = math.erf %scaled : f32
    %gate = arith.addf %erf, %one : f32
    %halved = arith.mulf %biased, %half : f32
    %gelu = arith.mulf %halved, %gate : f32
    linalg.yield %gelu : f32
  } -> tensor<1500x3072xf32>
  return %4 : tensor<1500x3072xf32>
}
