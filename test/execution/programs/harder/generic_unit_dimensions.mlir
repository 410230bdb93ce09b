// Unit dimensions everywhere, with linalg.index, a reduction of one element and a kept dimension.
// INPUT: 1x5x1x7xf32 uniform -1 1
// INPUT: 1x5x1x1xf32 uniform -1 1
func.func @main(%x: tensor<1x5x1x7xf32>, %y: tensor<1x5x1x1xf32>)
    -> (tensor<1x5x1x1xf32>, tensor<5x7xf32>) {
  %sum = linalg.generic {
      indexing_maps = [affine_map<(n, i, u, j) -> (n, i, u, j)>,
                       affine_map<(n, i, u, j) -> (n, i, u, 0)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction"]}
      ins(%x : tensor<1x5x1x7xf32>) outs(%y : tensor<1x5x1x1xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.addf %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<1x5x1x1xf32>
  %r = linalg.generic {
      indexing_maps = [affine_map<(n, i, u, j) -> (0, i, 0, j)>,
                       affine_map<(n, i, u, j) -> (0, i, 0, 0)>,
                       affine_map<(n, i, u, j) -> (n, i, u, j)>],
      iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%x, %sum : tensor<1x5x1x7xf32>, tensor<1x5x1x1xf32>) outs(%x : tensor<1x5x1x7xf32>) {
  ^bb0(%v: f32, %t: f32, %o: f32):
    %u = linalg.index 2 : index
    %j = linalg.index 3 : index
    %both = arith.addi %u, %j : index
    %whole = arith.index_cast %both : index to i32
    %f = arith.sitofp %whole : i32 to f32
    %s = math.fma %v, %t, %f : f32
    linalg.yield %s : f32
  } -> tensor<1x5x1x7xf32>
  %start = arith.constant dense<4.0> : tensor<5x7xf32>
  %single = linalg.generic {
      indexing_maps = [affine_map<(n, i, u, j) -> (n, i, u, j)>,
                       affine_map<(n, i, u, j) -> (i, j)>],
      iterator_types = ["reduction", "parallel", "reduction", "parallel"]}
      ins(%r : tensor<1x5x1x7xf32>) outs(%start : tensor<5x7xf32>) {
  ^bb0(%v: f32, %o: f32):
    %s = arith.subf %o, %v : f32
    linalg.yield %s : f32
  } -> tensor<5x7xf32>
  return %sum, %single : tensor<1x5x1x1xf32>, tensor<5x7xf32>
}
