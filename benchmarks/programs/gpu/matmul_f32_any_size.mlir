// A matmul whose three sizes are known only at run time.
//
// INPUT: 2048x1024xf32 uniform -1 1
// INPUT: 1024x3072xf32 uniform -1 1
// TOLERANCE: rtol=1e-4 atol=1e-3
// FLOPS: 12884901888
// BYTES: 46137344

func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %a_size0 = tensor.dim %a, %c0 : tensor<?x?xf32>
  %a_size1 = tensor.dim %a, %c1 : tensor<?x?xf32>
  %b_size1 = tensor.dim %b, %c1 : tensor<?x?xf32>
  %0 = tensor.empty(%a_size0, %b_size1) : tensor<?x?xf32>
  %1 = linalg.fill ins(%zero : f32) outs(%0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = linalg.matmul
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%1 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}
