// A padded depthwise convolution of MobileNetV2 for 16 images.
//
// INPUT: 16x56x56x144xf32 uniform -1 1
// INPUT: 3x3x144xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 130056192
// BYTES: 57807936

func.func @main(%x: tensor<16x56x56x144xf32>, %w: tensor<3x3x144xf32>) -> tensor<16x56x56x144xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<16x56x56x144xf32> to tensor<16x58x58x144xf32>
  %1 = tensor.empty() : tensor<16x56x56x144xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<16x56x56x144xf32>) -> tensor<16x56x56x144xf32>
  %3 = linalg.depthwise_conv_2d_nhwc_hwc
      {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%0, %w : tensor<16x58x58x144xf32>, tensor<3x3x144xf32>)
      outs(%2 : tensor<16x56x56x144xf32>) -> tensor<16x56x56x144xf32>
  return %3 : tensor<16x56x56x144xf32>
}
