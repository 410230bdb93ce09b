// The same past the loop limit with dynamic sizes, in one and two dimensions.
// CASE long
// INPUT: 3x70001xi32 ints -3 3
// CASE tall
// INPUT: 70001x2xi32 ints -3 3
// CASE short
// INPUT: 2x3xi32 ints 1 3
func.func @main(%x: tensor<?x?xi32>) -> (tensor<i32>, tensor<i32>, tensor<i32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %zero_i32 = arith.constant 0 : i32
  %prime = arith.constant 31 : i32
  %start = arith.constant dense<7> : tensor<i32>
  %flat = tensor.collapse_shape %x [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<?x?xi32>) outs(%start : tensor<i32>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.addi %o, %v : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  %hash = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%flat : tensor<?xi32>) outs(%start : tensor<i32>) {
  ^bb0(%v: i32, %o: i32):
    %p = arith.muli %o, %prime : i32
    %s = arith.addi %p, %v : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  %nested = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<?x?xi32>) outs(%sum : tensor<i32>) {
  ^bb0(%v: i32, %o: i32):
    %p = arith.muli %o, %prime : i32
    %s = arith.addi %p, %v : i32
    linalg.yield %s : i32
  } -> tensor<i32>
  %rows = tensor.dim %x, %c0 : tensor<?x?xi32>
  %z_e = tensor.empty(%rows) : tensor<?xi32>
  %z = linalg.fill ins(%zero_i32 : i32) outs(%z_e : tensor<?xi32>) -> tensor<?xi32>
  %each = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<?x?xi32>) outs(%z : tensor<?xi32>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.addi %o, %v : i32
    linalg.yield %s : i32
  } -> tensor<?xi32>
  return %sum, %hash, %nested, %each : tensor<i32>, tensor<i32>, tensor<i32>, tensor<?xi32>
}
