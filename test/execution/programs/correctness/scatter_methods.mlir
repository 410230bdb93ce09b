// Each method of tospirv.scatter for indices that repeat.
//
// INPUT: 150xi32 ints 0 11
// INPUT: 12x4xf32 ints -9 9
// INPUT: 150x4xf32 ints -9 9
// INPUT: 12xi32 ints -99 99
// NUMPY: def fold(dest, updates, combine):
// NUMPY:     result = dest.copy()
// NUMPY:     for at, update in zip(ids, updates): result[at] = combine(result[at], update)
// NUMPY:     return result
// EXPECT: fold(x, rows, lambda old, update: update - old)
// EXPECT: fold(x, rows, np.add)
// EXPECT: fold(x, rows, np.add)
// EXPECT: fold(x, rows, lambda old, update: update)
// EXPECT: fold(y, ids, np.minimum)
// TOLERANCE: exact

!table = tensor<12x4xf32>
!rows = tensor<150x4xf32>

func.func @main(%ids: tensor<150xi32>, %x: !table, %rows: !rows, %y: tensor<12xi32>)
    -> (!table, !table, !table, !table, tensor<12xi32>) {
  %serial = tospirv.scatter %rows into %x[%ids] dims = [0] {tospirv.strategy = "serial"}
      : !rows into !table[tensor<150xi32>] {
  ^bb0(%old: f32, %update: f32):
    %new = arith.subf %update, %old : f32
    tospirv.yield %new : f32
  }
  %bins = tospirv.scatter %rows into %x[%ids] dims = [0] {tospirv.strategy = "bins"}
      : !rows into !table[tensor<150xi32>] {
  ^bb0(%old: f32, %update: f32):
    %new = arith.addf %old, %update : f32
    tospirv.yield %new : f32
  }
  %sorted = tospirv.scatter %rows into %x[%ids] dims = [0] {tospirv.strategy = "sorted"}
      : !rows into !table[tensor<150xi32>] {
  ^bb0(%old: f32, %update: f32):
    %new = arith.addf %old, %update : f32
    tospirv.yield %new : f32
  }
  %last = tospirv.scatter %rows into %x[%ids] dims = [0] {tospirv.strategy = "last"}
      : !rows into !table[tensor<150xi32>] {
  ^bb0(%old: f32, %update: f32):
    tospirv.yield %update : f32
  }
  %atomic = tospirv.scatter %ids into %y[%ids] dims = [0] {tospirv.strategy = "atomic"}
      : tensor<150xi32> into tensor<12xi32>[tensor<150xi32>] {
  ^bb0(%old: i32, %update: i32):
    %new = arith.minsi %old, %update : i32
    tospirv.yield %new : i32
  }
  return %serial, %bins, %sorted, %last, %atomic : !table, !table, !table, !table, tensor<12xi32>
}
