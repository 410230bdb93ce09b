// Running sums of many short rows.
//
// INPUT: 262144x64xf32 ints -3 3
// EXPECT: np.cumsum(x, axis=1)
// TOLERANCE: exact
// FLOPS: 16777216
// BYTES: 134217728

func.func @main(%x: tensor<262144x64xf32>) -> tensor<262144x64xf32> {
  %sums = tospirv.scan %x dimension = 1 : tensor<262144x64xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<262144x64xf32>
}
