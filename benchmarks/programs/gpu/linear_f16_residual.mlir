// The second layer of an MLP of BERT-large, with its bias and a residual, stored as f16.
//
// INPUT: 4096x4096xf16 uniform -1 1
// INPUT: 1024x4096xf16 normal 0 0.02
// INPUT: 1024xf16 uniform -1 1
// INPUT: 4096x1024xf16 uniform -1 1
// TOLERANCE: rtol=4e-3 atol=4e-3
// FLOPS: 34359738368
// BYTES: 58722304
// INNER-LOOP: matrices

func.func @main(
    %x: tensor<4096x4096xf16>,
    %w: tensor<1024x4096xf16>,
    %bias: tensor<1024xf16>,
    %residual: tensor<4096x1024xf16>) -> tensor<4096x1024xf16> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4096x1024xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<4096x1024xf32>) -> tensor<4096x1024xf32>
  %2 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                       affine_map<(m, n, k) -> (n, k)>,
                       affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<4096x4096xf16>, tensor<1024x4096xf16>)
      outs(%1 : tensor<4096x1024xf32>) {
  ^bb0(%l: f16, %r: f16, %out: f32):
    %wide_l = arith.extf %l : f16 to f32
    %wide_r = arith.extf %r : f16 to f32
    %product = arith.mulf %wide_l, %wide_r : f32
    %sum = arith.addf %out, %product : f32
    linalg.yield %sum : f32
  } -> tensor<4096x1024xf32>
  %3 = tensor.empty() : tensor<4096x1024xf16>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (n)>,
                       affine_map<(m, n) -> (m, n)>,
                       affine_map<(m, n) -> (m, n)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%2, %bias, %residual : tensor<4096x1024xf32>, tensor<1024xf16>, tensor<4096x1024xf16>)
      outs(%3 : tensor<4096x1024xf16>) {
  ^bb0(%v: f32, %b: f16, %s: f16, %out: f16):
    %wide_b = arith.extf %b : f16 to f32
    %wide_s = arith.extf %s : f16 to f32
    %biased = arith.addf %v, %wide_b : f32
    %total = arith.addf %biased, %wide_s : f32
    %narrow = arith.truncf %total : f32 to f16
    linalg.yield %narrow : f16
  } -> tensor<4096x1024xf16>
  return %4 : tensor<4096x1024xf16>
}
