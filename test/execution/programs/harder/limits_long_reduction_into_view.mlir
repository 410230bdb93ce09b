// An ordered reduction past the loop limit accumulates into part of a memref.
// INPUT: 2x70000xi32 ints -100 100
// INPUT: 4x3xi32 ints -100 100
func.func @main(%x: memref<2x70000xi32>, %out: memref<4x3xi32>) {
  %part = memref.subview %out[1, 2] [2, 1] [2, 1] : memref<4x3xi32> to memref<2x1xi32, strided<[6, 1], offset: 5>>
  linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<2x70000xi32>) outs(%part : memref<2x1xi32, strided<[6, 1], offset: 5>>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.subi %v, %o : i32
    linalg.yield %s : i32
  }
  return
}
