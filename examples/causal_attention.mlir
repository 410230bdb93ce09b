// Attention in which each query sees the keys up to its own position.
func.func @main(%q: tensor<?x2xf32>, %k: tensor<?x2xf32>, %v: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %scale = arith.constant 0.7071 : f32
  %hidden = arith.constant 0xFF800000 : f32
  %result = tospirv.attention %q, %k, %v
      : tensor<?x2xf32>, tensor<?x2xf32>, tensor<?x1xf32> -> tensor<?x1xf32> {
  ^bb0(%product: f32, %query: i32, %key: i32):
    %scaled = arith.mulf %product, %scale : f32
    %is_seen = arith.cmpi sle, %key, %query : i32
    %score = arith.select %is_seen, %scaled, %hidden : f32
    tospirv.yield %score : f32
  }
  return %result : tensor<?x1xf32>
}
