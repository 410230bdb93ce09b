// Ops whose lowering takes a slice of a tensor, where that has a static size of 0: the accumulator
// of a scan without rows, a scatter without updates, and attention with no queries and many keys.
// Also a kernel that asks for subgroups, and then has nothing to do.
//
// INPUT: 0x5xf32 uniform -1 1
// INPUT: 0xf32 uniform -1 1
// INPUT: 0x2xi64 ints 0 1
// INPUT: 2051x5xf32 uniform -1 1
// EXPECT: none
// EXPECT: keys
// EXPECT: rows
// EXPECT: rows
// ALLOW-TRIVIAL
func.func @main(%rows: tensor<0x5xf32>, %none: tensor<0xf32>, %places: tensor<0x2xi64>,
                %keys: tensor<2051x5xf32>)
    -> (tensor<0xf32>, tensor<2051x5xf32>, tensor<0x5xf32>, tensor<0x5xf32>) {
  %sums, %last = tm_tensor.scan dimension(1) inclusive(true)
      ins(%rows : tensor<0x5xf32>) outs(%rows, %none : tensor<0x5xf32>, tensor<0xf32>) {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tm_tensor.yield %sum : f32
  } -> tensor<0x5xf32>, tensor<0xf32>
  %same = tm_tensor.scatter {dimension_map = array<i64: 0, 1>} unique_indices(false)
      ins(%none, %places : tensor<0xf32>, tensor<0x2xi64>) outs(%keys : tensor<2051x5xf32>) {
  ^bb0(%update: f32, %old: f32):
    tm_tensor.yield %update : f32
  } -> tensor<2051x5xf32>
  %averages = tm_tensor.attention
      ins(%rows, %keys, %keys : tensor<0x5xf32>, tensor<2051x5xf32>, tensor<2051x5xf32>)
      outs(%rows : tensor<0x5xf32>) -> tensor<0x5xf32>
  %shared = tospirv.scan %rows dimension = 0
      {tospirv.strategy = #tospirv.scanning<invocations = 32, team = 32>} : tensor<0x5xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  return %last, %same, %averages, %shared
      : tensor<0xf32>, tensor<2051x5xf32>, tensor<0x5xf32>, tensor<0x5xf32>
}
