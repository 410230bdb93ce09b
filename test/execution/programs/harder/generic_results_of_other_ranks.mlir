// One op gives a running sum for each element, and totals for rows and for columns.
// INPUT: 5x7xi32 ints -100 100
func.func @main(%x: tensor<5x7xi32>)
    -> (tensor<5x7xi32>, tensor<5xi32>, tensor<5xi32>, tensor<7xi32>) {
  %zero_i32 = arith.constant 0 : i32
  %rows_e = tensor.empty() : tensor<5xi32>
  %rows = linalg.fill ins(%zero_i32 : i32) outs(%rows_e : tensor<5xi32>) -> tensor<5xi32>
  %columns_e = tensor.empty() : tensor<7xi32>
  %columns = linalg.fill ins(%zero_i32 : i32) outs(%columns_e : tensor<7xi32>) -> tensor<7xi32>
  %scan:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x7xi32>) outs(%x, %rows : tensor<5x7xi32>, tensor<5xi32>) {
  ^bb0(%v: i32, %each: i32, %total: i32):
    %s = arith.addi %total, %v : i32
    linalg.yield %s, %s : i32, i32
  } -> (tensor<5x7xi32>, tensor<5xi32>)
  %sums:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (j)>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x : tensor<5x7xi32>) outs(%rows, %columns : tensor<5xi32>, tensor<7xi32>) {
  ^bb0(%v: i32, %a: i32, %b: i32):
    %p = arith.addi %a, %v : i32
    %q = arith.addi %b, %v : i32
    linalg.yield %p, %q : i32, i32
  } -> (tensor<5xi32>, tensor<7xi32>)
  return %scan#0, %scan#1, %sums#0, %sums#1 : tensor<5x7xi32>, tensor<5xi32>, tensor<5xi32>, tensor<7xi32>
}
