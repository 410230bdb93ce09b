// A million weights are summed in 10 bins.
//
// INPUT: 1048576xi32 ints 0 9
// INPUT: 1048576xf32 ints -3 3
// EXPECT: np.bincount(bins, weights, 10).astype(np.float32)
// TOLERANCE: exact
// BYTES: 8388648

func.func @main(%bins: tensor<1048576xi32>, %weights: tensor<1048576xf32>) -> tensor<10xf32> {
  %zeros = arith.constant dense<0.0> : tensor<10xf32>
  %sums = tospirv.scatter %weights into %zeros[%bins] dims = [0]
      : tensor<1048576xf32> into tensor<10xf32>[tensor<1048576xi32>] {
  ^bb0(%old: f32, %weight: f32):
    %sum = arith.addf %old, %weight : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<10xf32>
}
