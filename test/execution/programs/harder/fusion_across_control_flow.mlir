// Results of one group are used inside a loop and a branch that come between its ops.
// CASE taken
// INPUT: 8x8xf32 uniform -1 1
// INPUT: i1 values 1
// CASE skipped
// INPUT: 8x8xf32 uniform -1 1
// INPUT: i1 values 0
func.func @main(%x: tensor<8x8xf32>, %flag: i1) -> tensor<8x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = linalg.transpose ins(%x : tensor<8x8xf32>) outs(%x : tensor<8x8xf32>) permutation = [1, 0]
  %e = math.exp %x : tensor<8x8xf32>
  %p = linalg.matmul
      ins(%t, %e : tensor<8x8xf32>, tensor<8x8xf32>)
      outs(%x : tensor<8x8xf32>) -> tensor<8x8xf32>
  %chosen = scf.if %flag -> tensor<8x8xf32> {
    %u = scf.for %i = %c0 to %c3 step %c1 iter_args(%v = %t) -> tensor<8x8xf32> {
      %w = arith.addf %v, %p : tensor<8x8xf32>
      %y = arith.mulf %w, %t : tensor<8x8xf32>
      scf.yield %y : tensor<8x8xf32>
    }
    scf.yield %u : tensor<8x8xf32>
  } else {
    scf.yield %e : tensor<8x8xf32>
  }
  %r = arith.subf %p, %chosen : tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}
