// A 5x5 NCHW convolution with a stride of two.
//
// INPUT: 1x24x79x79xf32 uniform -1 1
// INPUT: 48x24x5x5xf32 uniform -1 1
// FLOPS: 83174400
// BYTES: 991584
func.func @main(
    %x: tensor<1x24x79x79xf32>,
    %w: tensor<48x24x5x5xf32>) -> tensor<1x48x38x38xf32> {
  %c0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1x48x38x38xf32>
  %1 = linalg.fill ins(%c0 : f32) outs(%0 : tensor<1x48x38x38xf32>) -> tensor<1x48x38x38xf32>
  %2 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%x, %w : tensor<1x24x79x79xf32>, tensor<48x24x5x5xf32>)
      outs(%1 : tensor<1x48x38x38xf32>) -> tensor<1x48x38x38xf32>
  return %2 : tensor<1x48x38x38xf32>
}
