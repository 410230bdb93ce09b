// Reductions whose order matters: Horner's rule, a hash, the last match and an alternating
// difference.
// INPUT: 3x300xf32 uniform -1 1
// INPUT: 40x7x30xi32 ints -100 100
func.func @main(%x: tensor<3x300xf32>, %k: tensor<40x7x30xi32>)
    -> (tensor<3xf32>, tensor<7xi32>, tensor<3xf32>, tensor<7xi32>) {
  %zero = arith.constant 0.0 : f32
  %zero_i32 = arith.constant 0 : i32
  %half = arith.constant 0.5 : f32
  %prime = arith.constant 31 : i32
  %z_e = tensor.empty() : tensor<3xf32>
  %z = linalg.fill ins(%zero : f32) outs(%z_e : tensor<3xf32>) -> tensor<3xf32>
  %horner = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x300xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%v: f32, %o: f32):
    %p = arith.mulf %o, %half : f32
    %s = arith.addf %p, %v : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  %y_e = tensor.empty() : tensor<7xi32>
  %y = linalg.fill ins(%zero_i32 : i32) outs(%y_e : tensor<7xi32>) -> tensor<7xi32>
  %hash = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j)>],
      iterator_types = ["reduction", "parallel", "reduction"]}
      ins(%k : tensor<40x7x30xi32>) outs(%y : tensor<7xi32>) {
  ^bb0(%v: i32, %o: i32):
    %p = arith.muli %o, %prime : i32
    %s = arith.addi %p, %v : i32
    linalg.yield %s : i32
  } -> tensor<7xi32>
  %last = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<3x300xf32>) outs(%z : tensor<3xf32>) {
  ^bb0(%v: f32, %o: f32):
    %hit = arith.cmpf ogt, %v, %half : f32
    %s = arith.select %hit, %v, %o : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  %alternating = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (j)>],
      iterator_types = ["reduction", "parallel", "reduction"]}
      ins(%k : tensor<40x7x30xi32>) outs(%y : tensor<7xi32>) {
  ^bb0(%v: i32, %o: i32):
    %s = arith.subi %v, %o : i32
    linalg.yield %s : i32
  } -> tensor<7xi32>
  return %horner, %hash, %last, %alternating : tensor<3xf32>, tensor<7xi32>, tensor<3xf32>, tensor<7xi32>
}
