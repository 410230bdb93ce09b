// The router of a mixture of experts chooses 8 of 64 for each token.
//
// INPUT: 16384x64xf32 uniform -3 3
// NUMPY: order = np.argsort(-x, 1, kind="stable").take(range(8), 1)
// EXPECT: np.take_along_axis(x, order, 1)
// EXPECT: order
// BYTES: 5767168

func.func @main(%x: tensor<16384x64xf32>) -> (tensor<16384x8xf32>, tensor<16384x8xi64>) {
  %k = arith.constant 8 : index
  %empty = tensor.empty() : tensor<16384x64xi64>
  %iota = linalg.map outs(%empty : tensor<16384x64xi64>) (%out: i64) {
    %index = linalg.index 1 : index
    %position = arith.index_cast %index : index to i64
    linalg.yield %position : i64
  }
  %sorted, %order = tospirv.top_k %k of %x, %iota dimension = 1
      : tensor<16384x64xf32>, tensor<16384x64xi64>
      -> tensor<16384x8xf32>, tensor<16384x8xi64> {
  ^bb0(%a: f32, %a_at: i64, %b: f32, %b_at: i64):
    %before = arith.cmpf ogt, %a, %b : f32
    tospirv.yield %before : i1
  }
  return %sorted, %order : tensor<16384x8xf32>, tensor<16384x8xi64>
}
