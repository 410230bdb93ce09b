// Convolutions and products of bytes with zero points.
// INPUT: 1x6x7x3xi8 ints -100 100
// INPUT: 3x2x3x5xi8 ints -100 100
// INPUT: 1x2x6x5xi32 ints -100 100
// INPUT: 1x3x6x7xi8 ints -100 100
// INPUT: 5x3x3x2xi8 ints -100 100
// INPUT: 1x5x4x6xi32 ints -100 100
// INPUT: 1x2x3x4x4xi8 ints -100 100
// INPUT: 2x2x3x3x3xi8 ints -100 100
// INPUT: 1x2x2x2x2xi32 ints -100 100
// INPUT: 1x3x4x4x2xi8 ints -100 100
// INPUT: 2x2x2x2x3xi8 ints -100 100
// INPUT: 1x2x3x3x3xi32 ints -100 100
// INPUT: 3x2x3xi8 ints -100 100
// INPUT: 1x4x6x3xi32 ints -100 100
// INPUT: 5x13xi8 ints -100 100
// INPUT: 13x7xi8 ints -100 100
// INPUT: 5x7xi32 ints -100 100
// INPUT: 2x5x13xi8 ints -100 100
// INPUT: 2x13x7xi8 ints -100 100
// INPUT: 2x5x7xi32 ints -100 100
func.func @main(%x0: tensor<1x6x7x3xi8>, %w0: tensor<3x2x3x5xi8>, %init0: tensor<1x2x6x5xi32>,
                %x1: tensor<1x3x6x7xi8>, %w1: tensor<5x3x3x2xi8>, %init1: tensor<1x5x4x6xi32>,
                %x2: tensor<1x2x3x4x4xi8>, %w2: tensor<2x2x3x3x3xi8>,
                %init2: tensor<1x2x2x2x2xi32>, %x3: tensor<1x3x4x4x2xi8>,
                %w3: tensor<2x2x2x2x3xi8>, %init3: tensor<1x2x3x3x3xi32>, %w4: tensor<3x2x3xi8>,
                %init4: tensor<1x4x6x3xi32>, %x4: tensor<5x13xi8>, %w5: tensor<13x7xi8>,
                %init5: tensor<5x7xi32>, %x5: tensor<2x5x13xi8>, %w6: tensor<2x13x7xi8>,
                %init6: tensor<2x5x7xi32>)
    -> (tensor<1x2x6x5xi32>, tensor<1x5x4x6xi32>, tensor<1x2x2x2x2xi32>, tensor<1x2x3x3x3xi32>, tensor<1x4x6x3xi32>, tensor<5x7xi32>, tensor<2x5x7xi32>) {
  %x_zero = arith.constant 3 : i32
  %w_zero = arith.constant -7 : i32
  %r0 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%x0, %w0, %x_zero, %w_zero : tensor<1x6x7x3xi8>, tensor<3x2x3x5xi8>, i32, i32)
      outs(%init0 : tensor<1x2x6x5xi32>) -> tensor<1x2x6x5xi32>
  %r1 = linalg.conv_2d_nchw_fchw_q
      ins(%x1, %w1, %x_zero, %w_zero : tensor<1x3x6x7xi8>, tensor<5x3x3x2xi8>, i32, i32)
      outs(%init1 : tensor<1x5x4x6xi32>) -> tensor<1x5x4x6xi32>
  %r2 = linalg.conv_2d_ngchw_gfchw_q
      ins(%x2, %w2, %x_zero, %w_zero : tensor<1x2x3x4x4xi8>, tensor<2x2x3x3x3xi8>, i32, i32)
      outs(%init2 : tensor<1x2x2x2x2xi32>) -> tensor<1x2x2x2x2xi32>
  %r3 = linalg.conv_3d_ndhwc_dhwcf_q
      ins(%x3, %w3, %x_zero, %w_zero : tensor<1x3x4x4x2xi8>, tensor<2x2x2x2x3xi8>, i32, i32)
      outs(%init3 : tensor<1x2x3x3x3xi32>) -> tensor<1x2x3x3x3xi32>
  %r4 = linalg.depthwise_conv_2d_nhwc_hwc_q
      ins(%x0, %w4, %x_zero, %w_zero : tensor<1x6x7x3xi8>, tensor<3x2x3xi8>, i32, i32)
      outs(%init4 : tensor<1x4x6x3xi32>) -> tensor<1x4x6x3xi32>
  %r5 = linalg.quantized_matmul
      ins(%x4, %w5, %x_zero, %w_zero : tensor<5x13xi8>, tensor<13x7xi8>, i32, i32)
      outs(%init5 : tensor<5x7xi32>) -> tensor<5x7xi32>
  %r6 = linalg.quantized_batch_matmul
      ins(%x5, %w6, %x_zero, %w_zero : tensor<2x5x13xi8>, tensor<2x13x7xi8>, i32, i32)
      outs(%init6 : tensor<2x5x7xi32>) -> tensor<2x5x7xi32>
  return %r0, %r1, %r2, %r3, %r4, %r5, %r6 : tensor<1x2x6x5xi32>, tensor<1x5x4x6xi32>, tensor<1x2x2x2x2xi32>, tensor<1x2x3x3x3xi32>, tensor<1x4x6x3xi32>, tensor<5x7xi32>, tensor<2x5x7xi32>
}
