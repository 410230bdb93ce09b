// A padded, strided convolution whose batch and image sizes are dynamic.
// CASE odd
// INPUT: 2x7x9x3xf32 uniform -1 1
// INPUT: 3x3x3x5xf32 uniform -1 1
// CASE tiny
// INPUT: 1x1x1x3xf32 uniform -1 1
// INPUT: 3x3x3x5xf32 uniform -1 1
func.func @main(%x: tensor<?x?x?x3xf32>, %w: tensor<3x3x3x5xf32>) -> tensor<?x?x?x5xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %i: index, %j: index, %k: index):
    tensor.yield %zero : f32
  } : tensor<?x?x?x3xf32> to tensor<?x?x?x3xf32>
  %batch = tensor.dim %x, %c0 : tensor<?x?x?x3xf32>
  %height = tensor.dim %x, %c1 : tensor<?x?x?x3xf32>
  %width = tensor.dim %x, %c2 : tensor<?x?x?x3xf32>
  %rows = affine.apply affine_map<()[s] -> (s ceildiv 2)>()[%height]
  %columns = affine.apply affine_map<()[s] -> (s ceildiv 2)>()[%width]
  %z_e = tensor.empty(%batch, %rows, %columns) : tensor<?x?x?x5xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<?x?x?x5xf32>) -> tensor<?x?x?x5xf32>
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : vector<2xi64>}
      ins(%padded, %w : tensor<?x?x?x3xf32>, tensor<3x3x3x5xf32>)
      outs(%z : tensor<?x?x?x5xf32>) -> tensor<?x?x?x5xf32>
  return %r : tensor<?x?x?x5xf32>
}
