// Attention's second product for 96 heads, in f16.
//
// INPUT: 96x512x512xf16 uniform -1 1
// INPUT: 96x512x64xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 3221225472
// BYTES: 69206016
// INNER-LOOP: matrices

func.func @main(%a: tensor<96x512x512xf16>, %b: tensor<96x512x64xf16>) -> tensor<96x512x64xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<96x512x64xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<96x512x64xf32>) -> tensor<96x512x64xf32>
  %2 = linalg.batch_matmul
      ins(%a, %b : tensor<96x512x512xf16>, tensor<96x512x64xf16>)
      outs(%1 : tensor<96x512x64xf32>) -> tensor<96x512x64xf32>
  return %2 : tensor<96x512x64xf32>
}
