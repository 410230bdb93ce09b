// The sum of two arrays.
//
// INPUT: 4096x4096xf32 uniform -1 1
// INPUT: 4096x4096xf32 uniform -1 1
// FLOPS: 16777216
// BYTES: 201326592

func.func @main(%x: tensor<4096x4096xf32>, %y: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.add
      ins(%x, %y : tensor<4096x4096xf32>, tensor<4096x4096xf32>)
      outs(%0 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  return %1 : tensor<4096x4096xf32>
}
