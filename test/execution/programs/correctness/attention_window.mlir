// Attention that is long enough to be one kernel on every target, and to skip masked keys at both
// ends. Each query sees the 50 keys before it, so the first sees none.
//
// INPUT: 2x257x4xf32 uniform -2 2
// INPUT: 1x259x4xf32 uniform -2 2
// INPUT: 1x259x3xf32 uniform -1 1
// NUMPY: seen = np.tri(257, 259, -1) - np.tri(257, 259, -51)
// NUMPY: weights = np.exp(q @ k.swapaxes(1, 2)) * seen
// EXPECT: (weights @ v / np.maximum(weights.sum(2, keepdims=True), 1e-30)).astype(np.float32)
// TOLERANCE: rtol=1e-4 atol=1e-5
func.func @main(%q: tensor<2x257x4xf32>, %k: tensor<1x259x4xf32>, %v: tensor<1x259x3xf32>)
    -> tensor<2x257x3xf32> {
  %c1 = arith.constant 1 : i32
  %c50 = arith.constant 50 : i32
  %hidden = arith.constant 0xFF800000 : f32
  %result = tospirv.attention safe %q, %k, %v
      : tensor<2x257x4xf32>, tensor<1x259x4xf32>, tensor<1x259x3xf32> -> tensor<2x257x3xf32> {
  ^bb0(%product: f32, %query: i32, %key: i32):
    %lag = arith.subi %query, %key : i32
    %between = arith.subi %lag, %c1 : i32
    %is_seen = arith.cmpi ult, %between, %c50 : i32
    %score = arith.select %is_seen, %product, %hidden : f32
    tospirv.yield %score : f32
  }
  return %result : tensor<2x257x3xf32>
}
