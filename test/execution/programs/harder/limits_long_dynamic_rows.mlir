// Rows of dynamic length that pass the loop limit of Debian's lavapipe, unless a whole workgroup shares
// them: a sum, and a maximum that a second pass subtracts.
// CASE long
// INPUT: 2x2100000xf32 ints 0 3
// CASE short
// INPUT: 3x5xf32 ints 0 3
// TOLERANCE: exact
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @main(%x: tensor<?x?xf32>) -> (tensor<?xf32>, tensor<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = tensor.dim %x, %c0 : tensor<?x?xf32>
  %zeros = tensor.splat %zero[%n] : tensor<?xf32>
  %sum = linalg.reduce { arith.addf } ins(%x : tensor<?x?xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<?x?xf32>) outs(%zeros : tensor<?xf32>) dimensions = [1]
  %rest = linalg.generic {indexing_maps = [#row, #all], iterator_types = ["parallel", "parallel"]}
      ins(%max : tensor<?xf32>) outs(%x : tensor<?x?xf32>) {
  ^bb0(%m: f32, %v: f32):
    %d = arith.subf %v, %m : f32
    linalg.yield %d : f32
  } -> tensor<?x?xf32>
  return %sum, %rest : tensor<?xf32>, tensor<?x?xf32>
}
