// A convolution by Winograd's F(2, 3), over four tiles.
// INPUT: 1x6x6x3xf32 uniform -1 1
// INPUT: 2x3x3x3xf32 uniform -1 1
// REFERENCE: reference
// TOLERANCE: rtol=1e-3
func.func @main(%x: tensor<1x6x6x3xf32>, %w: tensor<2x3x3x3xf32>) -> tensor<1x4x4x2xf32> {
  %zero = arith.constant 0.0 : f32
  %fe = tensor.empty() : tensor<4x4x3x2xf32>
  %f = linalg.winograd_filter_transform fmr(F_2_3)
      ins(%w : tensor<2x3x3x3xf32>)
      outs(%fe : tensor<4x4x3x2xf32>) -> tensor<4x4x3x2xf32>
  %ie = tensor.empty() : tensor<4x4x2x2x1x3xf32>
  %i = linalg.winograd_input_transform fmr(F_2_3)
      ins(%x : tensor<1x6x6x3xf32>)
      outs(%ie : tensor<4x4x2x2x1x3xf32>) -> tensor<4x4x2x2x1x3xf32>
  %fs = tensor.collapse_shape %f [[0, 1], [2], [3]] : tensor<4x4x3x2xf32> into tensor<16x3x2xf32>
  %is = tensor.collapse_shape %i [[0, 1], [2, 3, 4], [5]] : tensor<4x4x2x2x1x3xf32> into tensor<16x4x3xf32>
  %z_e = tensor.empty() : tensor<16x4x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<16x4x2xf32>) -> tensor<16x4x2xf32>
  %p = linalg.batch_matmul
      ins(%is, %fs : tensor<16x4x3xf32>, tensor<16x3x2xf32>)
      outs(%z : tensor<16x4x2xf32>) -> tensor<16x4x2xf32>
  %tiles = tensor.expand_shape %p [[0, 1], [2, 3, 4], [5]] output_shape [4, 4, 2, 2, 1, 2] : tensor<16x4x2xf32> into tensor<4x4x2x2x1x2xf32>
  %y_e = tensor.empty() : tensor<1x4x4x2xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_e : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %r = linalg.winograd_output_transform fmr(F_2_3)
      ins(%tiles : tensor<4x4x2x2x1x2xf32>)
      outs(%y : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %r : tensor<1x4x4x2xf32>
}

func.func private @reference(%x: tensor<1x6x6x3xf32>, %w: tensor<2x3x3x3xf32>)
    -> tensor<1x4x4x2xf32> {
  %zero = arith.constant 0.0 : f32
  %y_e = tensor.empty() : tensor<1x4x4x2xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_e : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  %r = linalg.conv_2d_nhwc_fhwc
      ins(%x, %w : tensor<1x6x6x3xf32>, tensor<2x3x3x3xf32>)
      outs(%y : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %r : tensor<1x4x4x2xf32>
}
