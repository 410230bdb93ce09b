// A running sum of a million elements. Its bytes are those of a copy, the baseline.
//
// INPUT: 1048576xf32 ints -3 3
// EXPECT: np.cumsum(x, axis=0)
// TOLERANCE: exact
// FLOPS: 1048576
// BYTES: 8388608
// BASELINE: copy

func.func @main(%x: tensor<1048576xf32>) -> tensor<1048576xf32> {
  %sums = tospirv.scan %x dimension = 0 : tensor<1048576xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<1048576xf32>
}
