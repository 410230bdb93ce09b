// A change of an image batch's layout.
//
// INPUT: 32x256x56x56xf32 uniform -1 1
// FLOPS: 0
// BYTES: 205520896

func.func @main(%x: tensor<32x256x56x56xf32>) -> tensor<32x56x56x256xf32> {
  %0 = tensor.empty() : tensor<32x56x56x256xf32>
  %1 = linalg.transpose
      ins(%x : tensor<32x256x56x56xf32>)
      outs(%0 : tensor<32x56x56x256xf32>) permutation = [0, 2, 3, 1]
  return %1 : tensor<32x56x56x256xf32>
}
