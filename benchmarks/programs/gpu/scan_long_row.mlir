// A running sum of one long row.
//
// INPUT: 16777216xf32 ints -3 3
// EXPECT: np.cumsum(x, axis=0)
// TOLERANCE: exact
// FLOPS: 16777216
// BYTES: 134217728

func.func @main(%x: tensor<16777216xf32>) -> tensor<16777216xf32> {
  %sums = tospirv.scan %x dimension = 0 : tensor<16777216xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<16777216xf32>
}
