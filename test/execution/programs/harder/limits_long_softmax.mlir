// Softmax over rows as long as a vocabulary, whose three passes together are past the loop limit.
// INPUT: 2x50257xf32 uniform -4 4
// INPUT: 2x50257xf32 uniform -4 4
// TOLERANCE: rtol=1e-3
func.func @main(%x: tensor<2x50257xf32>, %y: tensor<?x?xf32>)
    -> (tensor<2x50257xf32>, tensor<?x?xf32>) {
  %p = linalg.softmax dimension(1) ins(%x : tensor<2x50257xf32>) outs(%x : tensor<2x50257xf32>) -> tensor<2x50257xf32>
  %q = linalg.softmax dimension(1) ins(%y : tensor<?x?xf32>) outs(%y : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %p, %q : tensor<2x50257xf32>, tensor<?x?xf32>
}
