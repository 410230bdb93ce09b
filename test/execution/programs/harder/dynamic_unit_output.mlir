// Only an input says that a loop has one iteration; the output's size along it is dynamic.
//
// INPUT: 1x9xi32 ints -9 9
// INPUT: 11xi32 ints -9 9
// INPUT: 1x3xi32 ints -9 9
func.func @main(%x: tensor<1x9xi32>, %w: tensor<11xi32>, %out: tensor<?x3xi32>) -> tensor<?x3xi32> {
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j + k)>,
                       affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %w : tensor<1x9xi32>, tensor<11xi32>) outs(%out : tensor<?x3xi32>) {
  ^bb0(%a: i32, %b: i32, %sum: i32):
    %p = arith.muli %a, %b : i32
    %next = arith.addi %sum, %p : i32
    linalg.yield %next : i32
  } -> tensor<?x3xi32>
  return %r : tensor<?x3xi32>
}
