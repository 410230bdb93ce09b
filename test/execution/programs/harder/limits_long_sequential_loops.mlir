// A running sum, and a nest of dynamic loops, with more iterations than the loop limit.
// INPUT: 100000xi32 ints -100 100
// INPUT: 30x2500xi32 ints -100 100
func.func @main(%m: memref<100000xi32>, %n: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100000 = arith.constant 100000 : index
  %zero_i32 = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c100000 step %c1 iter_args(%sum = %zero_i32) -> i32 {
    %v = memref.load %m[%i] : memref<100000xi32>
    %next = arith.addi %sum, %v : i32
    memref.store %next, %m[%i] : memref<100000xi32>
    scf.yield %next : i32
  }
  %rows = memref.dim %n, %c0 : memref<?x?xi32>
  %columns = memref.dim %n, %c1 : memref<?x?xi32>
  %last = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %total) -> i32 {
    %row = scf.for %j = %c0 to %columns step %c1 iter_args(%inner = %outer) -> i32 {
      %v = memref.load %n[%i, %j] : memref<?x?xi32>
      %next = arith.subi %v, %inner : i32
      memref.store %next, %n[%i, %j] : memref<?x?xi32>
      scf.yield %next : i32
    }
    scf.yield %row : i32
  }
  return %last : i32
}
