// A change of layout, in f16.
//
// INPUT: 8x96x56x56xf16 uniform -1 1
// FLOPS: 0
// BYTES: 9633792
func.func @main(
    %x: tensor<8x96x56x56xf16>) -> tensor<8x56x56x96xf16> {
  %0 = tensor.empty() : tensor<8x56x56x96xf16>
  %1 = linalg.transpose
      ins(%x : tensor<8x96x56x56xf16>)
      outs(%0 : tensor<8x56x56x96xf16>) permutation = [0, 2, 3, 1]
  return %1 : tensor<8x56x56x96xf16>
}
