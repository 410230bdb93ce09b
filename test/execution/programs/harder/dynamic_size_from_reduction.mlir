// The largest element of a tensor sizes a range, as in one-hot encoding.
// CASE small
// INPUT: 6xi64 ints 0 4
// CASE large
// INPUT: 40xi64 ints 0 70
func.func @main(%labels: tensor<?xi64>) -> tensor<?x?xi1> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero_i64 = arith.constant 0 : i64
  %z_e = tensor.empty() : tensor<i64>
  %z = linalg.fill ins(%zero_i64 : i64) outs(%z_e : tensor<i64>) -> tensor<i64>
  %top = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%labels : tensor<?xi64>) outs(%z : tensor<i64>) {
  ^bb0(%x: i64, %m: i64):
    %s = arith.maxsi %x, %m : i64
    linalg.yield %s : i64
  } -> tensor<i64>
  %last = tensor.extract %top[] : tensor<i64>
  %index = arith.index_cast %last : i64 to index
  %classes = arith.addi %index, %c1 : index
  %n = tensor.dim %labels, %c0 : tensor<?xi64>
  %e = tensor.empty(%n, %classes) : tensor<?x?xi1>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%labels : tensor<?xi64>) outs(%e : tensor<?x?xi1>) {
  ^bb0(%x: i64, %o: i1):
    %j = linalg.index 1 : index
    %wide = arith.index_cast %j : index to i64
    %hot = arith.cmpi eq, %x, %wide : i64
    linalg.yield %hot : i1
  } -> tensor<?x?xi1>
  return %r : tensor<?x?xi1>
}
