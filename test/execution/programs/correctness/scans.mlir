// Scans: along a row that is cut into parts, and down columns, backwards from initial values.
//
// INPUT: 2x20001xf32 ints -9 9
// INPUT: 33x12xi32 ints -999 999
// INPUT: 12xi32 ints -999 999
// NUMPY: from_end = np.maximum.accumulate(np.concatenate([start[None], y[::-1]]))
// EXPECT: np.cumsum(x * x, axis=1)
// EXPECT: from_end[-2::-1]
// TOLERANCE: exact

func.func @main(%x: tensor<2x20001xf32>, %y: tensor<?x12xi32>, %start: tensor<12xi32>)
    -> (tensor<2x20001xf32>, tensor<?x12xi32>) {
  %squares = arith.mulf %x, %x : tensor<2x20001xf32>
  %sums = tospirv.scan %squares dimension = 1 : tensor<2x20001xf32> {
  ^bb0(%earlier: f32, %later: f32):
    %sum = arith.addf %earlier, %later : f32
    tospirv.yield %sum : f32
  }
  %maxima = tospirv.scan exclusive reverse %y from(%start : tensor<12xi32>) dimension = 0
      : tensor<?x12xi32> {
  ^bb0(%earlier: i32, %later: i32):
    %max = arith.maxsi %earlier, %later : i32
    tospirv.yield %max : i32
  }
  return %sums, %maxima : tensor<2x20001xf32>, tensor<?x12xi32>
}
