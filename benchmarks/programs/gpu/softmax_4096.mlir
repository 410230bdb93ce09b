// A softmax of rows that fit in a workgroup's registers. Five operations are counted for each
// element.
//
// INPUT: 4096x4096xf32 uniform -3 3
// TOLERANCE: rtol=1e-3
// FLOPS: 83886080
// BYTES: 134217728

func.func @main(%x: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.softmax dimension(1)
      ins(%x : tensor<4096x4096xf32>)
      outs(%0 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  return %1 : tensor<4096x4096xf32>
}
