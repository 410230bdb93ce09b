// A padded 3x3 convolution of ResNet-50 for 16 images, with a bias and a ReLU.
//
// INPUT: 16x128x28x28xf32 uniform -1 1
// INPUT: 128x128x3x3xf32 uniform -1 1
// INPUT: 128xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 3699376128
// BYTES: 13435392

func.func @main(
    %x: tensor<16x128x28x28xf32>,
    %w: tensor<128x128x3x3xf32>,
    %bias: tensor<128xf32>) -> tensor<16x128x28x28xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<16x128x28x28xf32> to tensor<16x128x30x30xf32>
  %1 = tensor.empty() : tensor<16x128x28x28xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<16x128x28x28xf32>) -> tensor<16x128x28x28xf32>
  %3 = linalg.conv_2d_nchw_fchw
      {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%0, %w : tensor<16x128x30x30xf32>, tensor<128x128x3x3xf32>)
      outs(%2 : tensor<16x128x28x28xf32>) -> tensor<16x128x28x28xf32>
  %4 = tensor.empty() : tensor<16x128x28x28xf32>
  %5 = linalg.generic {
      indexing_maps = [affine_map<(n, c, h, w) -> (n, c, h, w)>,
                       affine_map<(n, c, h, w) -> (c)>,
                       affine_map<(n, c, h, w) -> (n, c, h, w)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%3, %bias : tensor<16x128x28x28xf32>, tensor<128xf32>)
      outs(%4 : tensor<16x128x28x28xf32>) {
  ^bb0(%v: f32, %b: f32, %out: f32):
    %biased = arith.addf %v, %b : f32
    %relu = arith.maximumf %biased, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<16x128x28x28xf32>
  return %5 : tensor<16x128x28x28xf32>
}
