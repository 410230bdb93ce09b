// A sort that takes a merge on any target, and the best few of each column, with their positions.
//
// INPUT: 2x2100xf32 uniform -1 1
// INPUT: 2x2100xi32 ints -1000 1000
// INPUT: 40x9xi32 ints 0 12
// NUMPY: order = np.argsort(keys, kind="stable")
// NUMPY: best = np.argsort(-scores, axis=0, kind="stable")[:3]
// EXPECT: np.take_along_axis(values, order, 1)
// EXPECT: np.take_along_axis(scores, best, 0)
// EXPECT: best.astype(np.int32)

func.func @main(%keys: tensor<2x2100xf32>, %values: tensor<2x2100xi32>, %scores: tensor<40x9xi32>)
    -> (tensor<2x2100xi32>, tensor<3x9xi32>, tensor<3x9xi32>) {
  %sorted:2 = tospirv.sort %keys, %values dimension = 1 : tensor<2x2100xf32>, tensor<2x2100xi32> {
  ^bb0(%a: f32, %a_value: i32, %b: f32, %b_value: i32):
    %before = arith.cmpf olt, %a, %b : f32
    tospirv.yield %before : i1
  }
  %empty = tensor.empty() : tensor<40x9xi32>
  %iota = linalg.map outs(%empty : tensor<40x9xi32>) (%out: i32) {
    %index = linalg.index 0 : index
    %position = arith.index_cast %index : index to i32
    linalg.yield %position : i32
  }
  %c3 = arith.constant 3 : index
  %best:2 = tospirv.top_k %c3 of %scores, %iota dimension = 0
      : tensor<40x9xi32>, tensor<40x9xi32> -> tensor<3x9xi32>, tensor<3x9xi32> {
  ^bb0(%a: i32, %a_at: i32, %b: i32, %b_at: i32):
    %before = arith.cmpi sge, %a, %b : i32
    tospirv.yield %before : i1
  }
  return %sorted#1, %best#0, %best#1 : tensor<2x2100xi32>, tensor<3x9xi32>, tensor<3x9xi32>
}
