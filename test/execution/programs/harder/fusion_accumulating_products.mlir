// A product accumulates into another, whose result is also used as an input and as a result.
// INPUT: 12x12xf32 uniform -1 1
// INPUT: 12x12xf32 uniform -1 1
// INPUT: 12xf32 uniform -1 1
func.func @main(%a: tensor<12x12xf32>, %b: tensor<12x12xf32>, %bias: tensor<12xf32>)
    -> (tensor<12x12xf32>, tensor<12x12xf32>, tensor<12x12xf32>) {
  %start = linalg.broadcast
      ins(%bias : tensor<12xf32>)
      outs(%a : tensor<12x12xf32>) dimensions = [0]
  %p = linalg.matmul
      ins(%a, %b : tensor<12x12xf32>, tensor<12x12xf32>)
      outs(%start : tensor<12x12xf32>) -> tensor<12x12xf32>
  %q = linalg.matmul
      ins(%b, %a : tensor<12x12xf32>, tensor<12x12xf32>)
      outs(%p : tensor<12x12xf32>) -> tensor<12x12xf32>
  %r = linalg.matmul
      ins(%q, %q : tensor<12x12xf32>, tensor<12x12xf32>)
      outs(%q : tensor<12x12xf32>) -> tensor<12x12xf32>
  return %p, %r, %start : tensor<12x12xf32>, tensor<12x12xf32>, tensor<12x12xf32>
}
