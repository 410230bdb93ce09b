// The 50 likeliest tokens of a large vocabulary, for a batch of sequences.
//
// INPUT: 16x151936xf32 uniform -3 3
// NUMPY: order = np.argsort(-x, 1, kind="stable").take(range(50), 1)
// EXPECT: np.take_along_axis(x, order, 1)
// EXPECT: order
// BYTES: 9733504

func.func @main(%x: tensor<16x151936xf32>) -> (tensor<16x50xf32>, tensor<16x50xi64>) {
  %k = arith.constant 50 : index
  %empty = tensor.empty() : tensor<16x151936xi64>
  %iota = linalg.map outs(%empty : tensor<16x151936xi64>) (%out: i64) {
    %index = linalg.index 1 : index
    %position = arith.index_cast %index : index to i64
    linalg.yield %position : i64
  }
  %sorted, %order = tospirv.top_k %k of %x, %iota dimension = 1
      : tensor<16x151936xf32>, tensor<16x151936xi64>
      -> tensor<16x50xf32>, tensor<16x50xi64> {
  ^bb0(%a: f32, %a_at: i64, %b: f32, %b_at: i64):
    %before = arith.cmpf ogt, %a, %b : f32
    tospirv.yield %before : i1
  }
  return %sorted, %order : tensor<16x50xf32>, tensor<16x50xi64>
}
