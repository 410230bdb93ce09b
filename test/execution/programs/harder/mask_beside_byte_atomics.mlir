// Counts masked values in bytes. The mask is stored in bytes too, but has no atomics.
// INPUT: 8xi1 bernoulli 0.7
// INPUT: 8xi32 ints 0 7
// INPUT: 8xi8 ints 1 9
func.func @main(%mask: memref<8xi1>, %bins: memref<8xi32>, %counts: memref<8xi8>) {
  scf.forall (%i) in (8) {
    %is_counted = memref.load %mask[%i] : memref<8xi1>
    %amount = arith.extui %is_counted : i1 to i8
    %bin = memref.load %bins[%i] : memref<8xi32>
    %at = arith.index_cast %bin : i32 to index
    %old = memref.atomic_rmw addi %amount, %counts[%at] : (i8, memref<8xi8>) -> i8
  }
  return
}
