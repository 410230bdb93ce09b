// A large square f32 matmul.
//
// INPUT: 4096x4096xf32 uniform -1 1
// INPUT: 4096x4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 137438953472
// BYTES: 201326592
// INNER-LOOP: fma

func.func @main(%a: tensor<4096x4096xf32>, %b: tensor<4096x4096xf32>) -> tensor<4096x4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<4096x4096xf32>, tensor<4096x4096xf32>)
      outs(%1 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  return %2 : tensor<4096x4096xf32>
}
