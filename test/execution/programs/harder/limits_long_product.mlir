// Products whose inner dimension is past the loop limit, static and dynamic.
// INPUT: 3x70001xf32 ints -2 2
// INPUT: 70001x2xf32 ints -2 2
// INPUT: 2x70001xf32 ints -2 2
// INPUT: 70001x3xf32 ints -2 2
// TOLERANCE: exact
func.func @main(%a: tensor<3x70001xf32>, %b: tensor<70001x2xf32>, %c: tensor<?x?xf32>,
                %d: tensor<?x?xf32>)
    -> (tensor<3x2xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %z_e = tensor.empty() : tensor<3x2xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<3x2xf32>) -> tensor<3x2xf32>
  %p = linalg.matmul
      ins(%a, %b : tensor<3x70001xf32>, tensor<70001x2xf32>)
      outs(%z : tensor<3x2xf32>) -> tensor<3x2xf32>
  %rows = tensor.dim %c, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %d, %c1 : tensor<?x?xf32>
  %y_e = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %y = linalg.fill ins(%zero : f32) outs(%y_e : tensor<?x?xf32>) -> tensor<?x?xf32>
  %q = linalg.matmul
      ins(%c, %d : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%y : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %p, %q : tensor<3x2xf32>, tensor<?x?xf32>
}
