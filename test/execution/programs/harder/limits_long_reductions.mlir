// Reductions of a prime length past any loop limit: one that may be reordered and uses its index,
// and one that may not.
// INPUT: 200003xi32 ints -3 3
func.func @main(%x: tensor<200003xi32>) -> (tensor<i32>, tensor<i32>) {
  %prime = arith.constant 31 : i32
  %start = arith.constant dense<7> : tensor<i32>
  %weighted = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<200003xi32>) outs(%start : tensor<i32>) {
  ^bb0(%v: i32, %o: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %p = arith.muli %n, %v : i32
    %s = arith.addi %o, %p : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  %hash = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<200003xi32>) outs(%start : tensor<i32>) {
  ^bb0(%v: i32, %o: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %p = arith.muli %o, %prime : i32
    %w = arith.xori %n, %v : i32
    %s = arith.addi %p, %w : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  return %weighted, %hash : tensor<i32>, tensor<i32>
}
