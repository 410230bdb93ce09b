// Every convolution in one dimension, with strides and dilations.
// INPUT: 11xf32 uniform -1 1
// INPUT: 3xf32 uniform -1 1
// INPUT: 9xf32 uniform -1 1
// INPUT: 2x11x3xf32 uniform -1 1
// INPUT: 3x3x5xf32 uniform -1 1
// INPUT: 2x4x5xf32 uniform -1 1
// INPUT: 2x3x11xf32 uniform -1 1
// INPUT: 5x3x2xf32 uniform -1 1
// INPUT: 2x5x4xf32 uniform -1 1
// INPUT: 3x3xf32 uniform -1 1
// INPUT: 2x5x3xf32 uniform -1 1
// INPUT: 2x3x5xf32 uniform -1 1
// INPUT: 2x9x3x5xf32 uniform -1 1
func.func @main(%x0: tensor<11xf32>, %w0: tensor<3xf32>, %init0: tensor<9xf32>,
                %x1: tensor<2x11x3xf32>, %w1: tensor<3x3x5xf32>, %init1: tensor<2x4x5xf32>,
                %x2: tensor<2x3x11xf32>, %w2: tensor<5x3x2xf32>, %init2: tensor<2x5x4xf32>,
                %w3: tensor<3x3xf32>, %init3: tensor<2x5x3xf32>, %init4: tensor<2x3x5xf32>,
                %init5: tensor<2x9x3x5xf32>)
    -> (tensor<9xf32>, tensor<2x4x5xf32>, tensor<2x5x4xf32>, tensor<2x5x3xf32>, tensor<2x3x5xf32>, tensor<2x9x3x5xf32>) {
  %r0 = linalg.conv_1d
      ins(%x0, %w0 : tensor<11xf32>, tensor<3xf32>)
      outs(%init0 : tensor<9xf32>) -> tensor<9xf32>
  %r1 = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[2]> : tensor<1xi64>}
      ins(%x1, %w1 : tensor<2x11x3xf32>, tensor<3x3x5xf32>)
      outs(%init1 : tensor<2x4x5xf32>) -> tensor<2x4x5xf32>
  %r2 = linalg.conv_1d_ncw_fcw {strides = dense<[3]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%x2, %w2 : tensor<2x3x11xf32>, tensor<5x3x2xf32>)
      outs(%init2 : tensor<2x5x4xf32>) -> tensor<2x5x4xf32>
  %r3 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%x1, %w3 : tensor<2x11x3xf32>, tensor<3x3xf32>)
      outs(%init3 : tensor<2x5x3xf32>) -> tensor<2x5x3xf32>
  %r4 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[3]> : tensor<1xi64>}
      ins(%x2, %w3 : tensor<2x3x11xf32>, tensor<3x3xf32>)
      outs(%init4 : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  %r5 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%x1, %w1 : tensor<2x11x3xf32>, tensor<3x3x5xf32>)
      outs(%init5 : tensor<2x9x3x5xf32>) -> tensor<2x9x3x5xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5 : tensor<9xf32>, tensor<2x4x5xf32>, tensor<2x5x4xf32>, tensor<2x5x3xf32>, tensor<2x3x5xf32>, tensor<2x9x3x5xf32>
}
