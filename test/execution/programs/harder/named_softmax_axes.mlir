// Softmax along the first and the middle dimension, and over one element.
// INPUT: 5x6x7xf32 uniform -30 30
// INPUT: 4x1xf32 uniform -1 1
func.func @main(%x: tensor<5x6x7xf32>, %y: tensor<4x1xf32>)
    -> (tensor<5x6x7xf32>, tensor<5x6x7xf32>, tensor<4x1xf32>) {
  %a = linalg.softmax dimension(0) ins(%x : tensor<5x6x7xf32>) outs(%x : tensor<5x6x7xf32>) -> tensor<5x6x7xf32>
  %b = linalg.softmax dimension(1) ins(%a : tensor<5x6x7xf32>) outs(%x : tensor<5x6x7xf32>) -> tensor<5x6x7xf32>
  %c = linalg.softmax dimension(1) ins(%y : tensor<4x1xf32>) outs(%y : tensor<4x1xf32>) -> tensor<4x1xf32>
  return %a, %b, %c : tensor<5x6x7xf32>, tensor<5x6x7xf32>, tensor<4x1xf32>
}
