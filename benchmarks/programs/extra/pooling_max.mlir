// 2x2 max pooling in NCHW.
//
// INPUT: 1x96x160x160xf32 uniform -1 1
// FLOPS: 2457600
// BYTES: 12288000
func.func @main(
    %x: tensor<1x96x160x160xf32>) -> tensor<1x96x80x80xf32> {
  %c0 = arith.constant 0xFF800000 : f32
  %0 = tensor.empty() : tensor<2x2xf32>
  %1 = tensor.empty() : tensor<1x96x80x80xf32>
  %2 = linalg.fill ins(%c0 : f32) outs(%1 : tensor<1x96x80x80xf32>) -> tensor<1x96x80x80xf32>
  %3 = linalg.pooling_nchw_max {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%x, %0 : tensor<1x96x160x160xf32>, tensor<2x2xf32>)
      outs(%2 : tensor<1x96x80x80xf32>) -> tensor<1x96x80x80xf32>
  return %3 : tensor<1x96x80x80xf32>
}
