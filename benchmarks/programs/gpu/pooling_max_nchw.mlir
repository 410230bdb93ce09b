// ResNet's 3x3 max pooling for 16 images, with a stride of two.
//
// INPUT: 16x64x112x112xf32 uniform -1 1
// FLOPS: 28901376
// BYTES: 64225280

func.func @main(%x: tensor<16x64x112x112xf32>) -> tensor<16x64x56x56xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %0 = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%i0: index, %i1: index, %i2: index, %i3: index):
    tensor.yield %lowest : f32
  } : tensor<16x64x112x112xf32> to tensor<16x64x114x114xf32>
  %1 = tensor.empty() : tensor<3x3xf32>
  %2 = tensor.empty() : tensor<16x64x56x56xf32>
  %3 = linalg.fill ins(%lowest : f32) outs(%2 : tensor<16x64x56x56xf32>) -> tensor<16x64x56x56xf32>
  %4 = linalg.pooling_nchw_max
      {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%0, %1 : tensor<16x64x114x114xf32>, tensor<3x3xf32>)
      outs(%3 : tensor<16x64x56x56xf32>) -> tensor<16x64x56x56xf32>
  return %4 : tensor<16x64x56x56xf32>
}
