// A parallel loop with more iterations than one axis of workgroups has room for.
// INPUT: 4200000xi8 ints -100 100
func.func @main(%m: memref<4200000xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4200000 = arith.constant 4200000 : index
  scf.parallel (%i) = (%c0) to (%c4200000) step (%c1) {
    %v = memref.load %m[%i] : memref<4200000xi8>
    %low = arith.index_cast %i : index to i8
    %sum = arith.addi %v, %low : i8
    memref.store %sum, %m[%i] : memref<4200000xi8>
  }
  return
}
