// The only reader of the sums has no elements, so their kernel stores nothing.
//
// INPUT: 9x0xi32 values 0
// INPUT: 9xi32 ints -9 9
// INPUT: 9x0xi32 values 0
func.func @main(%x: tensor<9x0xi32>, %init: tensor<9xi32>, %out: tensor<9x0xi32>) -> tensor<9x0xi32> {
  %sums = linalg.reduce { arith.addi } ins(%x : tensor<9x0xi32>) outs(%init : tensor<9xi32>) dimensions = [1]
  %spread = linalg.broadcast ins(%sums : tensor<9xi32>) outs(%out : tensor<9x0xi32>) dimensions = [1]
  %r = arith.addi %spread, %x : tensor<9x0xi32>
  return %r : tensor<9x0xi32>
}
