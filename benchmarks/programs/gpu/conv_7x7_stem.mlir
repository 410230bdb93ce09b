// ResNet's first layer for 16 images: three channels, and a stride of two.
//
// INPUT: 16x3x224x224xf32 uniform -1 1
// INPUT: 64x3x7x7xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 3776446464
// BYTES: 61051648

func.func @main(
    %x: tensor<16x3x224x224xf32>,
    %w: tensor<64x3x7x7xf32>) -> tensor<16x64x112x112xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 0, 3, 3] high[0, 0, 3, 3] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %zero : f32
  } : tensor<16x3x224x224xf32> to tensor<16x3x230x230xf32>
  %1 = tensor.empty() : tensor<16x64x112x112xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<16x64x112x112xf32>) -> tensor<16x64x112x112xf32>
  %3 = linalg.conv_2d_nchw_fchw
      {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%0, %w : tensor<16x3x230x230xf32>, tensor<64x3x7x7xf32>)
      outs(%2 : tensor<16x64x112x112xf32>) -> tensor<16x64x112x112xf32>
  return %3 : tensor<16x64x112x112xf32>
}
