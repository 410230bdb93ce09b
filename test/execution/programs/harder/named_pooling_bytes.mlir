// Signed and unsigned poolings of bytes, and a sum that wraps.
// INPUT: 1x7x8x3xi8 ints -100 100
// INPUT: 3x2xi8 ints -100 100
// INPUT: 1x3x4x3xi8 ints -100 100
// INPUT: 1x5x7x3xi8 ints -100 100
// INPUT: 2x11x3xi8 ints -100 100
// INPUT: 3xi8 ints -100 100
// INPUT: 2x9x3xi8 ints -100 100
func.func @main(%x0: tensor<1x7x8x3xi8>, %w0: tensor<3x2xi8>, %init0: tensor<1x3x4x3xi8>,
                %init1: tensor<1x5x7x3xi8>, %x1: tensor<2x11x3xi8>, %w1: tensor<3xi8>,
                %init2: tensor<2x9x3xi8>)
    -> (tensor<1x3x4x3xi8>, tensor<1x5x7x3xi8>, tensor<1x5x7x3xi8>, tensor<2x9x3xi8>, tensor<2x9x3xi8>, tensor<2x9x3xi8>) {
  %r0 = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 2]> : tensor<2xi64>, dilations = dense<[1, 1]> : tensor<2xi64>}
      ins(%x0, %w0 : tensor<1x7x8x3xi8>, tensor<3x2xi8>)
      outs(%init0 : tensor<1x3x4x3xi8>) -> tensor<1x3x4x3xi8>
  %r1 = linalg.pooling_nhwc_min_unsigned
      ins(%x0, %w0 : tensor<1x7x8x3xi8>, tensor<3x2xi8>)
      outs(%init1 : tensor<1x5x7x3xi8>) -> tensor<1x5x7x3xi8>
  %r2 = linalg.pooling_nhwc_max
      ins(%x0, %w0 : tensor<1x7x8x3xi8>, tensor<3x2xi8>)
      outs(%init1 : tensor<1x5x7x3xi8>) -> tensor<1x5x7x3xi8>
  %r3 = linalg.pooling_nwc_max_unsigned
      ins(%x1, %w1 : tensor<2x11x3xi8>, tensor<3xi8>)
      outs(%init2 : tensor<2x9x3xi8>) -> tensor<2x9x3xi8>
  %r4 = linalg.pooling_nwc_min_unsigned
      ins(%x1, %w1 : tensor<2x11x3xi8>, tensor<3xi8>)
      outs(%init2 : tensor<2x9x3xi8>) -> tensor<2x9x3xi8>
  %r5 = linalg.pooling_nwc_sum
      ins(%x1, %w1 : tensor<2x11x3xi8>, tensor<3xi8>)
      outs(%init2 : tensor<2x9x3xi8>) -> tensor<2x9x3xi8>
  return %r0, %r1, %r2, %r3, %r4, %r5 : tensor<1x3x4x3xi8>, tensor<1x5x7x3xi8>, tensor<1x5x7x3xi8>, tensor<2x9x3xi8>, tensor<2x9x3xi8>, tensor<2x9x3xi8>
}
