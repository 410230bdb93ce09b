// One token times K x N weights of f16: each sum runs down a column.
//
// INPUT: 1x4096xf16 uniform -1 1
// INPUT: 4096x4096xf16 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 33554432
// BYTES: 33579008

func.func @main(%a: tensor<1x4096xf16>, %b: tensor<4096x4096xf16>) -> tensor<1x4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1x4096xf32>) -> tensor<1x4096xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<1x4096xf16>, tensor<4096x4096xf16>)
      outs(%1 : tensor<1x4096xf32>) -> tensor<1x4096xf32>
  return %2 : tensor<1x4096xf32>
}
