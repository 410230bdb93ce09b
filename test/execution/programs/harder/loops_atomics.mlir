// Integer, float, byte and generic atomics from a parallel loop.
// INPUT: 500xi32 ints 0 4
// INPUT: 5xi32 ints -100 100
// INPUT: 5xf32 ints -3 3
// INPUT: 5xi8 ints -100 100
// INPUT: 5xi32 ints 1 3
// TOLERANCE: exact
func.func @main(%keys: memref<500xi32>, %largest: memref<5xi32>, %sums: memref<5xf32>,
                %flags: memref<5xi8>, %products: memref<5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c500 = arith.constant 500 : index
  %half = arith.constant 0.5 : f32
  %three = arith.constant 3 : i32
  scf.parallel (%i) = (%c0) to (%c500) step (%c1) {
    %key = memref.load %keys[%i] : memref<500xi32>
    %at = arith.index_cast %key : i32 to index
    %number = arith.index_cast %i : index to i32
    %byte = arith.trunci %number : i32 to i8
    %a = memref.atomic_rmw maxs %number, %largest[%at] : (i32, memref<5xi32>) -> i32
    %b = memref.atomic_rmw addf %half, %sums[%at] : (f32, memref<5xf32>) -> f32
    %c = memref.atomic_rmw addi %byte, %flags[%at] : (i8, memref<5xi8>) -> i8
    %d = memref.generic_atomic_rmw %products[%at] : memref<5xi32> {
    ^bb0(%old: i32):
      %new = arith.muli %old, %three : i32
      memref.atomic_yield %new : i32
    }
  }
  return
}
