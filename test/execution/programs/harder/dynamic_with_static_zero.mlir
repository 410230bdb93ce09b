// Reductions of dynamic length are split, unless another of their loops is known to be empty.
//
// INPUT: 5x0xi32 values 0
// INPUT: i32 values 7
// INPUT: 0xi32 values 0
func.func @main(%x: tensor<?x0xi32>, %total: tensor<i32>, %none: tensor<0xi32>) -> (tensor<i32>, tensor<0xi32>) {
  %sum = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]} ins(%x : tensor<?x0xi32>) outs(%total : tensor<i32>) {
  ^bb0(%in: i32, %out: i32):
    %next = arith.addi %out, %in : i32
    linalg.yield %next : i32
  } -> tensor<i32>
  %ordered = linalg.reduce { arith.subi } ins(%x : tensor<?x0xi32>) outs(%none : tensor<0xi32>) dimensions = [0]
  return %sum, %ordered : tensor<i32>, tensor<0xi32>
}
