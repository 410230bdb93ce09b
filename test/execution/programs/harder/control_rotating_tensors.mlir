// Loop-carried tensors change places, and the first is still used after the loop.
// CASE odd
// INPUT: 9xi32 ints -100 100
// INPUT: 9xi32 ints -100 100
// INPUT: index values 5
// CASE even
// INPUT: 9xi32 ints -100 100
// INPUT: 9xi32 ints -100 100
// INPUT: index values 4
func.func @main(%a: tensor<9xi32>, %b: tensor<9xi32>, %steps: index)
    -> (tensor<9xi32>, tensor<9xi32>, tensor<9xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.muli %a, %b : tensor<9xi32>
  %r:3 = scf.for %i = %c0 to %steps step %c1 iter_args(%p = %start, %q = %b, %s = %start) -> (tensor<9xi32>, tensor<9xi32>, tensor<9xi32>) {
    %next = arith.addi %p, %q : tensor<9xi32>
    scf.yield %q, %s, %next : tensor<9xi32>, tensor<9xi32>, tensor<9xi32>
  }
  %last = arith.subi %r#2, %start : tensor<9xi32>
  return %r#0, %r#1, %last : tensor<9xi32>, tensor<9xi32>, tensor<9xi32>
}
