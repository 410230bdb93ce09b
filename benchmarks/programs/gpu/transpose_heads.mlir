// Splits tokens into attention's heads. The last dimension stays in place.
//
// INPUT: 16x1024x12x64xf32 uniform -1 1
// FLOPS: 0
// BYTES: 100663296

func.func @main(%x: tensor<16x1024x12x64xf32>) -> tensor<16x12x1024x64xf32> {
  %0 = tensor.empty() : tensor<16x12x1024x64xf32>
  %1 = linalg.transpose
      ins(%x : tensor<16x1024x12x64xf32>)
      outs(%0 : tensor<16x12x1024x64xf32>) permutation = [0, 2, 1, 3]
  return %1 : tensor<16x12x1024x64xf32>
}
