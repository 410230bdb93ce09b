// The down projection of Llama 2 7B for one token, with K x N weights of f32.
//
// INPUT: 1x11008xf32 uniform -1 1
// INPUT: 11008x4096xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 90177536
// BYTES: 180415488

func.func @main(%a: tensor<1x11008xf32>, %b: tensor<11008x4096xf32>) -> tensor<1x4096xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<1x4096xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<1x4096xf32>) -> tensor<1x4096xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<1x11008xf32>, tensor<11008x4096xf32>)
      outs(%1 : tensor<1x4096xf32>) -> tensor<1x4096xf32>
  return %2 : tensor<1x4096xf32>
}
