// Where f64 is emulated no loop is unrolled, yet a dynamic inner dimension may pass the loop limit.
// INPUT: 2x70001xf64 ints -2 2
// INPUT: 70001x3xf64 ints -2 2
// INPUT: 2x3xf64 ints -2 2
// TOLERANCE: exact
func.func @main(%a: tensor<?x?xf64>, %b: tensor<?x?xf64>, %c: tensor<?x?xf64>) -> tensor<?x?xf64> {
  %product = linalg.matmul ins(%a, %b : tensor<?x?xf64>, tensor<?x?xf64>) outs(%c : tensor<?x?xf64>) -> tensor<?x?xf64>
  return %product : tensor<?x?xf64>
}
