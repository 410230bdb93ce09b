// A large square matmul of f16, summed in f32.
//
// INPUT: 4096x4096xf16 uniform -1 1
// INPUT: 4096x4096xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 137438953472
// BYTES: 134217728
// INNER-LOOP: matrices

func.func @main(%a: tensor<4096x4096xf16>, %b: tensor<4096x4096xf16>) -> tensor<4096x4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4096x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<4096x4096xf16>, tensor<4096x4096xf16>)
      outs(%1 : tensor<4096x4096xf32>) -> tensor<4096x4096xf32>
  return %2 : tensor<4096x4096xf32>
}
