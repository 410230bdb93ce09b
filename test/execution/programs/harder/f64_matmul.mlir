// A product of f64 matrices with a dynamic size, added to a power of an f64 argument that a loop computes.
// INPUT: 13x37xf64 uniform -1 1
// INPUT: 37x21xf64 uniform -1 1
// INPUT: f64 values 0.3
func.func @main(%a: tensor<?x37xf64>, %b: tensor<37x21xf64>, %scale: f64) -> (tensor<?x21xf64>, f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %a, %c0 : tensor<?x37xf64>
  %power = scf.for %i = %c0 to %rows step %c1 iter_args(%p = %scale) -> f64 {
    %next = arith.mulf %p, %scale : f64
    scf.yield %next : f64
  }
  %empty = tensor.empty(%rows) : tensor<?x21xf64>
  %start = linalg.fill ins(%power : f64) outs(%empty : tensor<?x21xf64>) -> tensor<?x21xf64>
  %product = linalg.matmul ins(%a, %b : tensor<?x37xf64>, tensor<37x21xf64>) outs(%start : tensor<?x21xf64>) -> tensor<?x21xf64>
  return %product, %power : tensor<?x21xf64>, f64
}
