// 2048 rows of a paged cache are overwritten in place.
//
// INPUT: 16384x1024xf16 uniform -1 1
// INPUT: 2048xi32 ints 0 16383
// INPUT: 2048x1024xf16 uniform -1 1
// NUMPY: updated = cache.copy()
// NUMPY: for slot, row in zip(slots, rows): updated[slot] = row
// EXPECT: updated
// TOLERANCE: exact
// BYTES: 8396800

func.func @main(%cache: tensor<16384x1024xf16> {bufferization.writable = true},
                %slots: tensor<2048xi32>, %rows: tensor<2048x1024xf16>)
    -> tensor<16384x1024xf16> {
  %updated = tospirv.scatter %rows into %cache[%slots] dims = [0]
      : tensor<2048x1024xf16> into tensor<16384x1024xf16>[tensor<2048xi32>] {
  ^bb0(%old: f16, %new: f16):
    tospirv.yield %new : f16
  }
  return %updated : tensor<16384x1024xf16>
}
