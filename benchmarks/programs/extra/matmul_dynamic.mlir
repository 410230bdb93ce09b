// A matmul whose three sizes are known only at run time.
//
// INPUT: 400x560xf32 uniform -1 1
// INPUT: 560x464xf32 uniform -1 1
// FLOPS: 207872000
// BYTES: 2677760
func.func @main(
    %a: tensor<?x?xf32>,
    %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 0 : index
  %c2 = arith.constant 1 : index
  %0 = tensor.dim %a, %c1 : tensor<?x?xf32>
  %1 = tensor.dim %b, %c2 : tensor<?x?xf32>
  %2 = tensor.empty(%0, %1) : tensor<?x?xf32>
  %3 = linalg.fill ins(%c0 : f32) outs(%2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %4 = linalg.matmul
      ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%3 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %4 : tensor<?x?xf32>
}
