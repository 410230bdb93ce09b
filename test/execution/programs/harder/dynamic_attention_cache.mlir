// One step of decoding: appends to a cache of dynamic length, and attends over it.
// CASE first
// INPUT: 2x0x8xf32 uniform -1 1
// INPUT: 2x1x8xf32 uniform -1 1
// INPUT: 2x8xf32 uniform -1 1
// CASE later
// INPUT: 2x21x8xf32 uniform -1 1
// INPUT: 2x1x8xf32 uniform -1 1
// INPUT: 2x8xf32 uniform -1 1
func.func @main(%cache: tensor<2x?x8xf32>, %new: tensor<2x1x8xf32>, %query: tensor<2x8xf32>)
    -> (tensor<2x?x8xf32>, tensor<2x8xf32>) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %keys = tensor.concat dim(1) %cache, %new : (tensor<2x?x8xf32>, tensor<2x1x8xf32>) -> tensor<2x?x8xf32>
  %n = tensor.dim %keys, %c1 : tensor<2x?x8xf32>
  %z_e = tensor.empty(%n) : tensor<2x?xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<2x?xf32>) -> tensor<2x?xf32>
  %scores = linalg.batch_matvec
      ins(%keys, %query : tensor<2x?x8xf32>, tensor<2x8xf32>)
      outs(%z : tensor<2x?xf32>) -> tensor<2x?xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<2x?xf32>) outs(%z : tensor<2x?xf32>) -> tensor<2x?xf32>
  %y_e = tensor.empty() : tensor<2x8xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_e : tensor<2x8xf32>) -> tensor<2x8xf32>
  %r = linalg.batch_vecmat
      ins(%weights, %keys : tensor<2x?xf32>, tensor<2x?x8xf32>)
      outs(%y : tensor<2x8xf32>) -> tensor<2x8xf32>
  return %keys, %r : tensor<2x?x8xf32>, tensor<2x8xf32>
}
