// The gradient of an embedding: each of 4096 tokens adds to its row.
//
// INPUT: 8x512xi64 ints 0 30521
// INPUT: 8x512x768xf32 ints -3 3
// NUMPY: sums = np.zeros((30522, 768), np.float32)
// NUMPY: np.add.at(sums, tokens, gradient)
// EXPECT: sums
// TOLERANCE: exact
// BYTES: 106379264

func.func @main(%tokens: tensor<8x512xi64>, %gradient: tensor<8x512x768xf32>)
    -> tensor<30522x768xf32> {
  %zeros = arith.constant dense<0.0> : tensor<30522x768xf32>
  %sums = tospirv.scatter %gradient into %zeros[%tokens] dims = [0]
      : tensor<8x512x768xf32> into tensor<30522x768xf32>[tensor<8x512xi64>] {
  ^bb0(%old: f32, %update: f32):
    %sum = arith.addf %old, %update : f32
    tospirv.yield %sum : f32
  }
  return %sums : tensor<30522x768xf32>
}
