// A square transpose.
//
// INPUT: 4096x4096xf32 uniform -1 1
// FLOPS: 0
// BYTES: 134217728

func.func @main(%x: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.transpose
      ins(%x : tensor<4096x4096xf32>)
      outs(%0 : tensor<4096x4096xf32>) permutation = [1, 0]
  return %1 : tensor<4096x4096xf32>
}
