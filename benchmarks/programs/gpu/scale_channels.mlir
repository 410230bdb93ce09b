// Batch normalization and a ReLU in NCHW: a scale and a bias for each plane of 14 x 14.
//
// INPUT: 64x1024x14x14xf32 uniform -1 1
// INPUT: 1024xf32 uniform -1 1
// INPUT: 1024xf32 uniform -1 1
// TOLERANCE: rtol=1e-5 atol=1e-6
// FLOPS: 38535168
// BYTES: 102768640

func.func @main(
    %x: tensor<64x1024x14x14xf32>,
    %scale: tensor<1024xf32>,
    %bias: tensor<1024xf32>) -> tensor<64x1024x14x14xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<64x1024x14x14xf32>
  %1 = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w) -> (c)>,
                       affine_map<(n, c, h, w) -> (c)>,
                       affine_map<(n, c, h, w) -> (n, c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %scale, %bias : tensor<64x1024x14x14xf32>, tensor<1024xf32>, tensor<1024xf32>)
      outs(%0 : tensor<64x1024x14x14xf32>) {
  ^bb0(%v: f32, %s: f32, %b: f32, %out: f32):
    %scaled = arith.mulf %v, %s : f32
    %biased = arith.addf %scaled, %b : f32
    %relu = arith.maximumf %biased, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<64x1024x14x14xf32>
  return %1 : tensor<64x1024x14x14xf32>
}
