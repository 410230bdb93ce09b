// A matmul with few results and a long sum, such as the gradient of a small layer's weights.
//
// INPUT: 64x65536xf32 uniform -1 1
// INPUT: 65536x64xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=2e-2
// FLOPS: 536870912
// BYTES: 33570816

func.func @main(%a: tensor<64x65536xf32>, %b: tensor<65536x64xf32>) -> tensor<64x64xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<64x64xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<64x64xf32>) -> tensor<64x64xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<64x65536xf32>, tensor<65536x64xf32>)
      outs(%1 : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %2 : tensor<64x64xf32>
}
