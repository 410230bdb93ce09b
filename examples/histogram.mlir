func.func @main(%bins: tensor<?xi32>, %weights: tensor<?xf32>) -> tensor<4xf32> {
  %zeros = arith.constant dense<0.0> : tensor<4xf32>
  %sums = tospirv.scatter %weights into %zeros[%bins] dims = [0]
      : tensor<?xf32> into tensor<4xf32>[tensor<?xi32>] {
  ^bb0(%old: f32, %weight: f32):
    %sum = arith.addf %old, %weight : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<4xf32>
}
