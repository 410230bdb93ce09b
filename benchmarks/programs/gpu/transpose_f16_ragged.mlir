// A transpose of f16 whose sizes no tile divides.
//
// INPUT: 3001x5003xf16 uniform -1 1
// FLOPS: 0
// BYTES: 60056012

func.func @main(%x: tensor<3001x5003xf16>) -> tensor<5003x3001xf16> {
  %0 = tensor.empty() : tensor<5003x3001xf16>
  %1 = linalg.transpose
      ins(%x : tensor<3001x5003xf16>)
      outs(%0 : tensor<5003x3001xf16>) permutation = [1, 0]
  return %1 : tensor<5003x3001xf16>
}
