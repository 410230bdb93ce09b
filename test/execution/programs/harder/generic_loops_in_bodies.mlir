// A binary search in a captured tensor, and a loop whose length depends on the element.
// INPUT: 6x9xi32 ints 0 40
func.func @main(%x: tensor<6x9xi32>) -> tensor<6x9xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %edges = arith.constant dense<[1, 2, 3, 5, 8, 13, 21, 34]> : tensor<8xi32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<6x9xi32>) outs(%x : tensor<6x9xi32>) {
  ^bb0(%v: i32, %o: i32):
    %range:2 = scf.while (%low = %c0, %high = %c8) : (index, index) -> (index, index) {
      %open = arith.cmpi ult, %low, %high : index
      scf.condition(%open) %low, %high : index, index
    } do {
      ^bb0(%low: index, %high: index):
      %sum = arith.addi %low, %high : index
      %middle = arith.shrui %sum, %c1 : index
      %edge = tensor.extract %edges[%middle] : tensor<8xi32>
      %right = arith.cmpi slt, %edge, %v : i32
      %after = arith.addi %middle, %c1 : index
      %l = arith.select %right, %after, %low : index
      %h = arith.select %right, %high, %middle : index
      scf.yield %l, %h : index, index
    }
    %column = linalg.index 1 : index
    %total = scf.for %k = %c0 to %range#0 step %c1 iter_args(%t = %v) -> i32 {
      %p = arith.muli %k, %column : index
      %n = arith.index_cast %p : index to i32
      %u = arith.addi %t, %n : i32
      scf.yield %u : i32
    }
    linalg.yield %total : i32
  } -> tensor<6x9xi32>
  return %r : tensor<6x9xi32>
}
