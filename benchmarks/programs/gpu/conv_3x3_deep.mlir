// A 3x3 convolution of ResNet-50's last stage for one image: few results and long sums.
//
// INPUT: 1x512x7x7xf32 uniform -1 1
// INPUT: 512x512x3x3xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 231211008
// BYTES: 9637888

func.func @main(%x: tensor<1x512x7x7xf32>, %w: tensor<512x512x3x3xf32>) -> tensor<1x512x7x7xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<1x512x7x7xf32> to tensor<1x512x9x9xf32>
  %1 = tensor.empty() : tensor<1x512x7x7xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<1x512x7x7xf32>) -> tensor<1x512x7x7xf32>
  %3 = linalg.conv_2d_nchw_fchw
      {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%0, %w : tensor<1x512x9x9xf32>, tensor<512x512x3x3xf32>)
      outs(%2 : tensor<1x512x7x7xf32>) -> tensor<1x512x7x7xf32>
  return %3 : tensor<1x512x7x7xf32>
}
