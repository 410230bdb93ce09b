// A histogram by atomics and a table lookup in a memref, both inside Linalg bodies.
// INPUT: 300xi32 ints 0 7
// INPUT: 8xi32 ints -100 100
func.func @main(%x: tensor<300xi32>, %bins: memref<8xi32>) -> tensor<300xi32> {
  %c0 = arith.constant 0 : index
  %one_i32 = arith.constant 1 : i32
  linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<300xi32>) {
  ^bb0(%v: i32):
    %at = arith.index_cast %v : i32 to index
    %old = memref.atomic_rmw addi %one_i32, %bins[%at] : (i32, memref<8xi32>) -> i32
    linalg.yield
  }
  %r = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
      iterator_types = ["parallel"]}
      ins(%x : tensor<300xi32>) outs(%x : tensor<300xi32>) {
  ^bb0(%v: i32, %o: i32):
    %at = arith.index_cast %v : i32 to index
    %count = memref.load %bins[%at] : memref<8xi32>
    linalg.yield %count : i32
  } -> tensor<300xi32>
  memref.store %one_i32, %bins[%c0] : memref<8xi32>
  %twice = arith.addi %r, %r : tensor<300xi32>
  return %twice : tensor<300xi32>
}
