// A pointwise convolution of ResNet-50 for 16 images.
//
// INPUT: 16x256x56x56xf32 uniform -1 1
// INPUT: 64x256x1x1xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 1644167168
// BYTES: 64290816

func.func @main(
    %x: tensor<16x256x56x56xf32>,
    %w: tensor<64x256x1x1xf32>) -> tensor<16x64x56x56xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<16x64x56x56xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<16x64x56x56xf32>) -> tensor<16x64x56x56xf32>
  %2 = linalg.conv_2d_nchw_fchw
      {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%x, %w : tensor<16x256x56x56xf32>, tensor<64x256x1x1xf32>)
      outs(%1 : tensor<16x64x56x56xf32>) -> tensor<16x64x56x56xf32>
  return %2 : tensor<16x64x56x56xf32>
}
