// Results of one op with different types and index orders, of which one is dropped.
// INPUT: 5x7xf32 uniform -1 1
// INPUT: 7x5xi32 ints -100 100
func.func @main(%x: tensor<5x7xf32>, %old: tensor<7x5xi32>)
    -> (tensor<5x7xf32>, tensor<7x5xi32>) {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<5x7xi1>
  %r:3 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (j, i)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<5x7xf32>) outs(%x, %old, %e : tensor<5x7xf32>, tensor<7x5xi32>, tensor<5x7xi1>) {
  ^bb0(%v: f32, %a: f32, %b: i32, %c: i1):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %s = arith.addi %b, %n : i32
    %sign = arith.cmpf olt, %v, %zero : f32
    %w = math.exp %v : f32
    linalg.yield %w, %s, %sign : f32, i32, i1
  } -> (tensor<5x7xf32>, tensor<7x5xi32>, tensor<5x7xi1>)
  %both = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (j, i)>,
                       affine_map<(i, j) -> (i, j)>,
                       affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%r#1, %r#2 : tensor<7x5xi32>, tensor<5x7xi1>) outs(%x : tensor<5x7xf32>) {
  ^bb0(%n: i32, %sign: i1, %o: f32):
    %f = arith.sitofp %n : i32 to f32
    %s = arith.select %sign, %f, %o : f32
    linalg.yield %s : f32
  } -> tensor<5x7xf32>
  return %both, %r#1 : tensor<5x7xf32>, tensor<7x5xi32>
}
