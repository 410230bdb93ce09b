// Any number of new tokens against a cache, with 3 heads for each of 3 keys, as in SmolLM2-135M.
//
// INPUT: 3x3x1x64xf32 normal 0 0.2
// INPUT: 3x1x2000x64xf32 uniform -1 1
// INPUT: 3x1x2000x64xf32 uniform -1 1
// NUMPY: weights = np.exp(queries @ keys.swapaxes(2, 3))
// EXPECT: weights @ values / weights.sum(3, keepdims=True)
// TOLERANCE: rtol=1e-3 atol=1e-5
// FLOPS: 4608000
// BYTES: 3076608

func.func @main(
    %queries: tensor<3x3x?x64xf32>,
    %keys: tensor<3x1x?x64xf32>,
    %values: tensor<3x1x?x64xf32>) -> tensor<3x3x?x64xf32> {
  %result = tospirv.attention %queries, %keys, %values
      : tensor<3x3x?x64xf32>, tensor<3x1x?x64xf32>, tensor<3x1x?x64xf32>
      -> tensor<3x3x?x64xf32> {
  ^bb0(%product: f32, %query: i32, %key: i32):
    tospirv.yield %product : f32
  }
  return %result : tensor<3x3x?x64xf32>
}
