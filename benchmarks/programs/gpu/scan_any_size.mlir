// Running sums over a vocabulary, as for nucleus sampling, with dynamic sizes.
//
// INPUT: 64x50257xf32 ints -3 3
// EXPECT: np.cumsum(x, axis=1)
// TOLERANCE: exact
// FLOPS: 3216448
// BYTES: 25731584

func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %sums = tospirv.scan %x dimension = 1 : tensor<?x?xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<?x?xf32>
}
