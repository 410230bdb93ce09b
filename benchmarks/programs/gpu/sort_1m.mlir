// One long row is sorted along with its positions.
//
// INPUT: 1048576xf32 uniform -3 3
// NUMPY: order = np.argsort(x, 0, kind="stable")
// EXPECT: np.take_along_axis(x, order, 0)
// EXPECT: order
// BYTES: 16777216

func.func @main(%x: tensor<1048576xf32>) -> (tensor<1048576xf32>, tensor<1048576xi64>) {
  %empty = tensor.empty() : tensor<1048576xi64>
  %iota = linalg.map outs(%empty : tensor<1048576xi64>) (%out: i64) {
    %index = linalg.index 0 : index
    %position = arith.index_cast %index : index to i64
    linalg.yield %position : i64
  }
  %sorted, %order = tospirv.sort %x, %iota dimension = 0
      : tensor<1048576xf32>, tensor<1048576xi64> {
  ^bb0(%a: f32, %a_at: i64, %b: f32, %b_at: i64):
    %before = arith.cmpf olt, %a, %b : f32
    tospirv.yield %before : i1
  }
  return %sorted, %order : tensor<1048576xf32>, tensor<1048576xi64>
}
