// The second reduction cannot be shared among invocations, so it must not join the first's kernel.
//
// INPUT: 5x37xi32 ints -9 9
// INPUT: 5xi32 ints -9 9
func.func @main(%x: tensor<5x37xi32>, %init: tensor<5xi32>) -> tensor<5xi32> {
  %sums = linalg.reduce { arith.addi } ins(%x : tensor<5x37xi32>) outs(%init : tensor<5xi32>)
      dimensions = [1] {tospirv.strategy = #tospirv.strategy<tile = [1, 2] reducers = 8>}
  %ordered = linalg.reduce ins(%x : tensor<5x37xi32>) outs(%sums : tensor<5xi32>) dimensions = [1]
      (%in: i32, %out: i32) {
    %next = arith.subi %in, %out : i32
    linalg.yield %next : i32
  }
  return %ordered : tensor<5xi32>
}
