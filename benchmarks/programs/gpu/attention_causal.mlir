// Causal attention over a prompt in f16, with 4 heads for each of 8 keys, as in Llama 3.
//
// INPUT: 8x4x1024x128xf16 normal 0 0.5
// INPUT: 8x1x1024x128xf16 uniform -1 1
// INPUT: 8x1x1024x128xf16 uniform -1 1
// NUMPY: q, k, v = (x.astype(np.float32) for x in (queries, keys, values))
// NUMPY: weights = np.exp(q @ k.swapaxes(2, 3) * 0.125) * np.tri(1024, dtype=np.float32)
// EXPECT: (weights @ v / weights.sum(3, keepdims=True)).astype(np.float16)
// TOLERANCE: rtol=2e-3 atol=1e-4
// FLOPS: 8589934592
// BYTES: 20971520

func.func @main(
    %queries: tensor<8x4x1024x128xf16>,
    %keys: tensor<8x1x1024x128xf16>,
    %values: tensor<8x1x1024x128xf16>) -> tensor<8x4x1024x128xf16> {
  %scale = arith.constant 0.125 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %result = tospirv.attention %queries, %keys, %values
      : tensor<8x4x1024x128xf16>, tensor<8x1x1024x128xf16>, tensor<8x1x1024x128xf16>
      -> tensor<8x4x1024x128xf16> {
  ^bb0(%product: f32, %query: i32, %key: i32):
    %scaled = arith.mulf %product, %scale : f32
    %is_seen = arith.cmpi sle, %key, %query : i32
    %score = arith.select %is_seen, %scaled, %hidden : f32
    tospirv.yield %score : f32
  }
  return %result : tensor<8x4x1024x128xf16>
}
