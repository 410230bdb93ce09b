// A small network in TOSA: convolution, clamp, both poolings, reshape, product and argmax.
// INPUT: 2x8x8x3xf32 uniform -1 1
// INPUT: 4x3x3x3xf32 uniform -1 1
// INPUT: 4xf32 uniform -1 1
// INPUT: 1x16x5xf32 uniform -1 1
func.func @main(%x: tensor<2x8x8x3xf32>, %w: tensor<4x3x3x3xf32>, %bias: tensor<4xf32>,
                %dense: tensor<1x16x5xf32>)
    -> (tensor<1x2x5xf32>, tensor<1x2xi32>) {
  %zp = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %conv = tosa.conv2d %x, %w, %bias, %zp, %zp {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (tensor<2x8x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x8x8x4xf32>
  %relu = tosa.clamp %conv {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<2x8x8x4xf32>) -> tensor<2x8x8x4xf32>
  %max = tosa.max_pool2d %relu {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<2x8x8x4xf32>) -> tensor<2x4x4x4xf32>
  %mean = tosa.avg_pool2d %max, %zp, %zp {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 0, 1, 0>, stride = array<i64: 2, 2>} : (tensor<2x4x4x4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x2x2x4xf32>
  %shape = tosa.const_shape {values = dense<[1, 2, 16]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %flat = tosa.reshape %mean, %shape : (tensor<2x2x2x4xf32>, !tosa.shape<3>) -> tensor<1x2x16xf32>
  %scores = tosa.matmul %flat, %dense, %zp, %zp : (tensor<1x2x16xf32>, tensor<1x16x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x5xf32>
  %best = tosa.argmax %scores {axis = 2 : i32} : (tensor<1x2x5xf32>) -> tensor<1x2xi32>
  return %scores, %best : tensor<1x2x5xf32>, tensor<1x2xi32>
}
// ALLOW-TRIVIAL
