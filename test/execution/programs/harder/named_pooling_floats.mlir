// Poolings in one, two and three dimensions, with initial values.
// INPUT: 2x3x11xf32 uniform -1 1
// INPUT: 3xf32 uniform -1 1
// INPUT: 2x3x5xf32 uniform -1 1
// INPUT: 2x3x7xf32 uniform -1 1
// INPUT: 2x11x3xf32 uniform -1 1
// INPUT: 2x3x3xf32 uniform -1 1
// INPUT: 1x3x7x8xf32 uniform -1 1
// INPUT: 3x2xf32 uniform -1 1
// INPUT: 1x3x3x4xf32 uniform -1 1
// INPUT: 1x7x8x3xf32 uniform -1 1
// INPUT: 1x5x7x3xf32 uniform -1 1
// INPUT: 1x4x5x6x2xf32 uniform -1 1
// INPUT: 2x2x3xf32 uniform -1 1
// INPUT: 1x2x2x2x2xf32 uniform -1 1
// INPUT: 1x3x4x4x2xf32 uniform -1 1
func.func @main(%x0: tensor<2x3x11xf32>, %w0: tensor<3xf32>, %init0: tensor<2x3x5xf32>,
                %init1: tensor<2x3x7xf32>, %x1: tensor<2x11x3xf32>, %init2: tensor<2x3x3xf32>,
                %x2: tensor<1x3x7x8xf32>, %w1: tensor<3x2xf32>, %init3: tensor<1x3x3x4xf32>,
                %x3: tensor<1x7x8x3xf32>, %init4: tensor<1x5x7x3xf32>, %x4: tensor<1x4x5x6x2xf32>,
                %w2: tensor<2x2x3xf32>, %init5: tensor<1x2x2x2x2xf32>,
                %init6: tensor<1x3x4x4x2xf32>)
    -> (tensor<2x3x5xf32>, tensor<2x3x7xf32>, tensor<2x3x3xf32>, tensor<1x3x3x4xf32>, tensor<1x5x7x3xf32>, tensor<1x2x2x2x2xf32>, tensor<1x3x4x4x2xf32>) {
  %r0 = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%x0, %w0 : tensor<2x3x11xf32>, tensor<3xf32>)
      outs(%init0 : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  %r1 = linalg.pooling_ncw_sum {strides = dense<[1]> : tensor<1xi64>, dilations = dense<[2]> : tensor<1xi64>}
      ins(%x0, %w0 : tensor<2x3x11xf32>, tensor<3xf32>)
      outs(%init1 : tensor<2x3x7xf32>) -> tensor<2x3x7xf32>
  %r2 = linalg.pooling_nwc_min {strides = dense<[3]> : tensor<1xi64>, dilations = dense<[2]> : tensor<1xi64>}
      ins(%x1, %w0 : tensor<2x11x3xf32>, tensor<3xf32>)
      outs(%init2 : tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
  %r3 = linalg.pooling_nchw_sum {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%x2, %w1 : tensor<1x3x7x8xf32>, tensor<3x2xf32>)
      outs(%init3 : tensor<1x3x3x4xf32>) -> tensor<1x3x3x4xf32>
  %r4 = linalg.pooling_nhwc_min
      ins(%x3, %w1 : tensor<1x7x8x3xf32>, tensor<3x2xf32>)
      outs(%init4 : tensor<1x5x7x3xf32>) -> tensor<1x5x7x3xf32>
  %r5 = linalg.pooling_ndhwc_max {strides = dense<[2, 2, 3]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%x4, %w2 : tensor<1x4x5x6x2xf32>, tensor<2x2x3xf32>)
      outs(%init5 : tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
  %r6 = linalg.pooling_ndhwc_sum
      ins(%x4, %w2 : tensor<1x4x5x6x2xf32>, tensor<2x2x3xf32>)
      outs(%init6 : tensor<1x3x4x4x2xf32>) -> tensor<1x3x4x4x2xf32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6 : tensor<2x3x5xf32>, tensor<2x3x7xf32>, tensor<2x3x3xf32>, tensor<1x3x3x4xf32>, tensor<1x5x7x3xf32>, tensor<1x2x2x2x2xf32>, tensor<1x3x4x4x2xf32>
}
