// Every convolution in three dimensions.
// INPUT: 5x6x7xf32 uniform -1 1
// INPUT: 2x3x2xf32 uniform -1 1
// INPUT: 4x4x6xf32 uniform -1 1
// INPUT: 1x5x6x7x2xf32 uniform -1 1
// INPUT: 2x3x2x2x3xf32 uniform -1 1
// INPUT: 1x2x4x3x3xf32 uniform -1 1
// INPUT: 1x2x5x6x7xf32 uniform -1 1
// INPUT: 3x2x2x3x2xf32 uniform -1 1
// INPUT: 1x3x4x4x6xf32 uniform -1 1
// INPUT: 2x3x2x2xf32 uniform -1 1
// INPUT: 1x4x4x6x2xf32 uniform -1 1
// INPUT: 2x2x3x2xf32 uniform -1 1
// INPUT: 1x2x4x4x6xf32 uniform -1 1
// INPUT: 1x4x4x6x2x3xf32 uniform -1 1
func.func @main(%x0: tensor<5x6x7xf32>, %w0: tensor<2x3x2xf32>, %init0: tensor<4x4x6xf32>,
                %x1: tensor<1x5x6x7x2xf32>, %w1: tensor<2x3x2x2x3xf32>,
                %init1: tensor<1x2x4x3x3xf32>, %x2: tensor<1x2x5x6x7xf32>,
                %w2: tensor<3x2x2x3x2xf32>, %init2: tensor<1x3x4x4x6xf32>,
                %w3: tensor<2x3x2x2xf32>, %init3: tensor<1x4x4x6x2xf32>, %w4: tensor<2x2x3x2xf32>,
                %init4: tensor<1x2x4x4x6xf32>, %init5: tensor<1x4x4x6x2x3xf32>)
    -> (tensor<4x4x6xf32>, tensor<1x2x4x3x3xf32>, tensor<1x3x4x4x6xf32>, tensor<1x4x4x6x2xf32>, tensor<1x2x4x4x6xf32>, tensor<1x4x4x6x2x3xf32>) {
  %r0 = linalg.conv_3d
      ins(%x0, %w0 : tensor<5x6x7xf32>, tensor<2x3x2xf32>)
      outs(%init0 : tensor<4x4x6xf32>) -> tensor<4x4x6xf32>
  %r1 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 1, 2]> : tensor<3xi64>, dilations = dense<[1, 1, 2]> : tensor<3xi64>}
      ins(%x1, %w1 : tensor<1x5x6x7x2xf32>, tensor<2x3x2x2x3xf32>)
      outs(%init1 : tensor<1x2x4x3x3xf32>) -> tensor<1x2x4x3x3xf32>
  %r2 = linalg.conv_3d_ncdhw_fcdhw
      ins(%x2, %w2 : tensor<1x2x5x6x7xf32>, tensor<3x2x2x3x2xf32>)
      outs(%init2 : tensor<1x3x4x4x6xf32>) -> tensor<1x3x4x4x6xf32>
  %r3 = linalg.depthwise_conv_3d_ndhwc_dhwc
      ins(%x1, %w3 : tensor<1x5x6x7x2xf32>, tensor<2x3x2x2xf32>)
      outs(%init3 : tensor<1x4x4x6x2xf32>) -> tensor<1x4x4x6x2xf32>
  %r4 = linalg.depthwise_conv_3d_ncdhw_cdhw
      ins(%x2, %w4 : tensor<1x2x5x6x7xf32>, tensor<2x2x3x2xf32>)
      outs(%init4 : tensor<1x2x4x4x6xf32>) -> tensor<1x2x4x4x6xf32>
  %r5 = linalg.depthwise_conv_3d_ndhwc_dhwcm
      ins(%x1, %w1 : tensor<1x5x6x7x2xf32>, tensor<2x3x2x2x3xf32>)
      outs(%init5 : tensor<1x4x4x6x2x3xf32>) -> tensor<1x4x4x6x2x3xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5 : tensor<4x4x6xf32>, tensor<1x2x4x3x3xf32>, tensor<1x3x4x4x6xf32>, tensor<1x4x4x6x2xf32>, tensor<1x2x4x4x6xf32>, tensor<1x4x4x6x2x3xf32>
}
