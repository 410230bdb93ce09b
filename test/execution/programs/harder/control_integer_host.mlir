// A loop of integers alone, at several widths, decides how often a kernel runs.
// CASE long
// INPUT: 4xi32 ints -100 100
// INPUT: i64 values 27
// INPUT: i8 values -100
// CASE short
// INPUT: 4xi32 ints -100 100
// INPUT: i64 values 4
// INPUT: i8 values 77
func.func @main(%x: tensor<4xi32>, %seed: i64, %byte: i8) -> (tensor<4xi32>, i8) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one_i64 = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %seven = arith.constant 7 : i8
  %collatz:2 = scf.while (%n = %seed, %hash = %byte) : (i64, i8) -> (i64, i8) {
    %more = arith.cmpi ne, %n, %one_i64 : i64
    scf.condition(%more) %n, %hash : i64, i8
  } do {
  ^bb0(%n: i64, %hash: i8):
    %odd = arith.trunci %n : i64 to i1
    %tripled = arith.muli %n, %three : i64
    %up = arith.addi %tripled, %one_i64 : i64
    %down = arith.shrui %n, %one_i64 : i64
    %next = arith.select %odd, %up, %down : i64
    %mixed = arith.muli %hash, %seven : i8
    %bit = arith.extsi %odd : i1 to i8
    %sum = arith.addi %mixed, %bit : i8
    scf.yield %next, %sum : i64, i8
  }
  %few = arith.remui %collatz#1, %seven : i8
  %bits = math.ctpop %collatz#1 : i8
  %both = arith.addi %few, %bits : i8
  %trips = arith.index_castui %both : i8 to index
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%t = %x) -> tensor<4xi32> {
    %u = arith.addi %t, %x : tensor<4xi32>
    scf.yield %u : tensor<4xi32>
  }
  return %r, %collatz#1 : tensor<4xi32>, i8
}
