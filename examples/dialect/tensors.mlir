// Decomposed: it becomes a fill and a matmul, which are one kernel.
func.func @convert(%pixels: tensor<?x3xf32>, %matrix: tensor<3x3xf32>) -> tensor<?x3xf32> {
  %converted = color.convert %pixels, %matrix : tensor<?x3xf32>, tensor<3x3xf32>
  return %converted : tensor<?x3xf32>
}

// Fused as elements: the matmul reads BGR pixels backwards, and RGB is never stored.
func.func @from_bgr(%bgr: tensor<?x3xf32>, %matrix: tensor<3x3xf32>) -> tensor<?x3xf32> {
  %rgb = color.mirror %bgr : tensor<?x3xf32>
  %converted = color.convert %rgb, %matrix : tensor<?x3xf32>, tensor<3x3xf32>
  return %converted : tensor<?x3xf32>
}

// With a kernel of its own, which both of its neighbours join.
func.func @integrate(%image: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %squares = arith.mulf %image, %image : tensor<?x?xf32>
  %sums = color.integrate %squares : tensor<?x?xf32>
  %lengths = math.sqrt %sums : tensor<?x?xf32>
  return %lengths : tensor<?x?xf32>
}
