// A padded 3x3 convolution of Stable Diffusion's U-Net, in f16.
//
// INPUT: 2x64x64x320xf16 uniform -1 1
// INPUT: 3x3x320x320xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 15099494400
// BYTES: 17571840
// INNER-LOOP: matrices

func.func @main(
    %x: tensor<2x64x64x320xf16>,
    %w: tensor<3x3x320x320xf16>) -> tensor<2x64x64x320xf32> {
  %padding = arith.constant 0.0 : f16
  %zero = arith.constant 0.0 : f32
  %0 = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %padding : f16
  } : tensor<2x64x64x320xf16> to tensor<2x66x66x320xf16>
  %1 = tensor.empty() : tensor<2x64x64x320xf32>
  %2 = linalg.fill ins(%zero : f32) outs(%1 : tensor<2x64x64x320xf32>) -> tensor<2x64x64x320xf32>
  %3 = linalg.conv_2d_nhwc_hwcf
      {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%0, %w : tensor<2x66x66x320xf16>, tensor<3x3x320x320xf16>)
      outs(%2 : tensor<2x64x64x320xf32>) -> tensor<2x64x64x320xf32>
  return %3 : tensor<2x64x64x320xf32>
}
