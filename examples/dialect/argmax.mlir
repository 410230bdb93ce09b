// The largest element and its index. Of equal elements, the first wins.
func.func @main(%x: tensor<?xi32>) -> (tensor<i32>, tensor<i32>) {
  %lowest = arith.constant dense<-2147483648> : tensor<i32>
  %nowhere = arith.constant dense<2147483647> : tensor<i32>
  %found:2 = linalg.generic {
      indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>],
      iterator_types = ["reduction"]}
      ins(%x : tensor<?xi32>) outs(%lowest, %nowhere : tensor<i32>, tensor<i32>) {
  ^bb0(%element: i32, %max: i32, %max_at: i32):
    %index = linalg.index 0 : index
    %i = arith.index_cast %index : index to i32
    %next:2 = tospirv.combine (%max, %max_at), (%element, %i) : i32, i32
        identity [-2147483648 : i32, 2147483647 : i32] {
    ^bb0(%a: i32, %a_at: i32, %b: i32, %b_at: i32):
      %larger = arith.maxsi %a, %b : i32
      %a_wins = arith.cmpi sgt, %a, %b : i32
      %tie = arith.cmpi eq, %a, %b : i32
      %winner_at = arith.select %a_wins, %a_at, %b_at : i32
      %first = arith.minsi %a_at, %b_at : i32
      %at = arith.select %tie, %first, %winner_at : i32
      tospirv.yield %larger, %at : i32, i32
    }
    linalg.yield %next#0, %next#1 : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  return %found#0, %found#1 : tensor<i32>, tensor<i32>
}
