// A 1x1 NHWC convolution with a bias and a ReLU.
//
// INPUT: 4x28x28x96xf32 uniform -1 1
// INPUT: 1x1x96x144xf32 uniform -1 1
// INPUT: 144xf32 uniform -1 1
// FLOPS: 86704128
// BYTES: 3066432
func.func @main(
    %x: tensor<4x28x28x96xf32>,
    %w: tensor<1x1x96x144xf32>,
    %bias: tensor<144xf32>) -> tensor<4x28x28x144xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4x28x28x144xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<4x28x28x144xf32>) -> tensor<4x28x28x144xf32>
  %2 = linalg.conv_2d_nhwc_hwcf {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%x, %w : tensor<4x28x28x96xf32>, tensor<1x1x96x144xf32>)
      outs(%1 : tensor<4x28x28x144xf32>) -> tensor<4x28x28x144xf32>
  %3 = tensor.empty() : tensor<4x28x28x144xf32>
  %4 = linalg.generic {
      indexing_maps = [affine_map<(n, h, w, c) -> (n, h, w, c)>,
                       affine_map<(n, h, w, c) -> (c)>,
                       affine_map<(n, h, w, c) -> (n, h, w, c)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%2, %bias : tensor<4x28x28x144xf32>, tensor<144xf32>)
      outs(%3 : tensor<4x28x28x144xf32>) {
  ^bb0(%in0: f32, %in1: f32, %out0: f32):
    %v = arith.addf %in0, %in1 : f32
    %r = arith.maximumf %v, %c0 : f32
    linalg.yield %r : f32
  } -> tensor<4x28x28x144xf32>
  return %4 : tensor<4x28x28x144xf32>
}
