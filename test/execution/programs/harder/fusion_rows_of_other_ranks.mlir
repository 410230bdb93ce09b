// The consumer has two loops within a row, where the reduction has one.
//
// INPUT: 5x300xi32 ints -9 9
// INPUT: 5xi32 ints -9 9
// INPUT: 5x7x9xi32 ints -9 9
func.func @main(%x: tensor<5x300xi32>, %init: tensor<5xi32>, %y: tensor<5x7x9xi32>) -> tensor<5x7x9xi32> {
  %sums = linalg.reduce { arith.addi } ins(%x : tensor<5x300xi32>) outs(%init : tensor<5xi32>) dimensions = [1]
  %r = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i)>, affine_map<(i, j, k) -> (i, j, k)>],
                       iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%sums : tensor<5xi32>) outs(%y : tensor<5x7x9xi32>) {
  ^bb0(%sum: i32, %out: i32):
    %scaled = arith.muli %sum, %out : i32
    linalg.yield %scaled : i32
  } -> tensor<5x7x9xi32>
  return %r : tensor<5x7x9xi32>
}
