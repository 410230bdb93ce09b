// A matmul whose sizes are all odd, so that no row is aligned.
//
// INPUT: 1023x1537xf32 uniform -1 1
// INPUT: 1537x2049xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 6443494398
// BYTES: 27271164

func.func @main(%a: tensor<1023x1537xf32>, %b: tensor<1537x2049xf32>) -> tensor<1023x2049xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1023x2049xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1023x2049xf32>) -> tensor<1023x2049xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<1023x1537xf32>, tensor<1537x2049xf32>)
      outs(%1 : tensor<1023x2049xf32>) -> tensor<1023x2049xf32>
  return %2 : tensor<1023x2049xf32>
}
