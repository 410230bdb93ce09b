// Shading languages take an atomic's signedness from the memory.
//
// INPUT: 300xi32 ints -1000 1000
// INPUT: 2xi32 values 5
func.func @main(%x: memref<300xi32>, %range: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c300 = arith.constant 300 : index
  scf.parallel (%i) = (%c0) to (%c300) step (%c1) {
    %value = memref.load %x[%i] : memref<300xi32>
    %least = memref.atomic_rmw mins %value, %range[%c0] : (i32, memref<2xi32>) -> i32
    %most = memref.atomic_rmw maxs %value, %range[%c1] : (i32, memref<2xi32>) -> i32
  }
  return
}
