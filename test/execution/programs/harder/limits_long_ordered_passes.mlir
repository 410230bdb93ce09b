// Three ordered passes over each row, each within the loop limit but not together.
// INPUT: 2x30000xi32 ints -100 100
// INPUT: 2xi32 ints -100 100
func.func @main(%x: tensor<2x30000xi32>, %start: tensor<2xi32>) -> tensor<2x30000xi32> {
  %a = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<2x30000xi32>) outs(%start : tensor<2xi32>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.subi %v, %o : i32
    linalg.yield %s : i32
  } -> tensor<2xi32>
  %b = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %a : tensor<2x30000xi32>, tensor<2xi32>) outs(%start : tensor<2xi32>) {
  ^bb0(%v: i32, %k: i32, %o: i32):
    %w = arith.xori %v, %k : i32
    %s = arith.subi %w, %o : i32
    linalg.yield %s : i32
  } -> tensor<2xi32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %b : tensor<2x30000xi32>, tensor<2xi32>) outs(%x : tensor<2x30000xi32>) {
  ^bb0(%v: i32, %k: i32, %o: i32):
    %s = arith.addi %v, %k : i32
    linalg.yield %s : i32
  } -> tensor<2x30000xi32>
  return %r : tensor<2x30000xi32>
}
