// Multiplies two vectors, element by element.
func.func @main(%a: tensor<6xf32>, %b: tensor<6xf32>) -> tensor<6xf32> {
  %empty = tensor.empty() : tensor<6xf32>
  %c = linalg.mul ins(%a, %b : tensor<6xf32>, tensor<6xf32>)
                  outs(%empty : tensor<6xf32>) -> tensor<6xf32>
  return %c : tensor<6xf32>
}
