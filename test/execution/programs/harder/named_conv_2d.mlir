// The less common layouts of convolution in two dimensions.
// INPUT: 7x8xf32 uniform -1 1
// INPUT: 3x2xf32 uniform -1 1
// INPUT: 5x7xf32 uniform -1 1
// INPUT: 1x7x8x3xf32 uniform -1 1
// INPUT: 5x3x2x3xf32 uniform -1 1
// INPUT: 1x3x6x5xf32 uniform -1 1
// INPUT: 1x2x3x6x6xf32 uniform -1 1
// INPUT: 2x4x3x3x3xf32 uniform -1 1
// INPUT: 1x2x4x4x4xf32 uniform -1 1
// INPUT: 1x6x6x2x3xf32 uniform -1 1
// INPUT: 1x2x2x2x4xf32 uniform -1 1
// INPUT: 2x3x7x8xf32 uniform -1 1
// INPUT: 3x3x2xf32 uniform -1 1
// INPUT: 2x3x3x7xf32 uniform -1 1
// INPUT: 2x2x3x2xf32 uniform -1 1
// INPUT: 1x6x7x3x2xf32 uniform -1 1
func.func @main(%x0: tensor<7x8xf32>, %w0: tensor<3x2xf32>, %init0: tensor<5x7xf32>,
                %x1: tensor<1x7x8x3xf32>, %w1: tensor<5x3x2x3xf32>, %init1: tensor<1x3x6x5xf32>,
                %x2: tensor<1x2x3x6x6xf32>, %w2: tensor<2x4x3x3x3xf32>,
                %init2: tensor<1x2x4x4x4xf32>, %x3: tensor<1x6x6x2x3xf32>,
                %init3: tensor<1x2x2x2x4xf32>, %x4: tensor<2x3x7x8xf32>, %w3: tensor<3x3x2xf32>,
                %init4: tensor<2x3x3x7xf32>, %w4: tensor<2x2x3x2xf32>,
                %init5: tensor<1x6x7x3x2xf32>)
    -> (tensor<5x7xf32>, tensor<1x3x6x5xf32>, tensor<1x2x4x4x4xf32>, tensor<1x2x2x2x4xf32>, tensor<2x3x3x7xf32>, tensor<1x6x7x3x2xf32>) {
  %r0 = linalg.conv_2d
      ins(%x0, %w0 : tensor<7x8xf32>, tensor<3x2xf32>)
      outs(%init0 : tensor<5x7xf32>) -> tensor<5x7xf32>
  %r1 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%x1, %w1 : tensor<1x7x8x3xf32>, tensor<5x3x2x3xf32>)
      outs(%init1 : tensor<1x3x6x5xf32>) -> tensor<1x3x6x5xf32>
  %r2 = linalg.conv_2d_ngchw_gfchw
      ins(%x2, %w2 : tensor<1x2x3x6x6xf32>, tensor<2x4x3x3x3xf32>)
      outs(%init2 : tensor<1x2x4x4x4xf32>) -> tensor<1x2x4x4x4xf32>
  %r3 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%x3, %w2 : tensor<1x6x6x2x3xf32>, tensor<2x4x3x3x3xf32>)
      outs(%init3 : tensor<1x2x2x2x4xf32>) -> tensor<1x2x2x2x4xf32>
  %r4 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[1, 1]> : tensor<2xi64>, dilations = dense<[2, 1]> : tensor<2xi64>}
      ins(%x4, %w3 : tensor<2x3x7x8xf32>, tensor<3x3x2xf32>)
      outs(%init4 : tensor<2x3x3x7xf32>) -> tensor<2x3x3x7xf32>
  %r5 = linalg.depthwise_conv_2d_nhwc_hwcm
      ins(%x1, %w4 : tensor<1x7x8x3xf32>, tensor<2x2x3x2xf32>)
      outs(%init5 : tensor<1x6x7x3x2xf32>) -> tensor<1x6x7x3x2xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5 : tensor<5x7xf32>, tensor<1x3x6x5xf32>, tensor<1x2x4x4x4xf32>, tensor<1x2x2x2x4xf32>, tensor<2x3x3x7xf32>, tensor<1x6x7x3x2xf32>
}
