// A kernel reads, through a chosen memref, what it has just written. It has more arrays than
// vulkan-minimal has bindings, so some are copied into one.
//
// CASE same
// INPUT: i1 values 1
// INPUT: 8xf32 ints 1 9
// INPUT: 8xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
// CASE other
// INPUT: i1 values 0
// INPUT: 8xf32 ints 1 9
// INPUT: 8xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
// INPUT: 64xf32 ints 1 9
func.func @main(%which: i1, %a: memref<8xf32>, %b: memref<8xf32>,
                %x: memref<64xf32>, %y: memref<64xf32>, %z: memref<64xf32>) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %chosen = arith.select %which, %a, %b : memref<8xf32>
  scf.for %i = %c1 to %c8 step %c1 {
    %before = arith.subi %i, %c1 : index
    %0 = memref.load %chosen[%before] : memref<8xf32>
    %1 = memref.load %x[%i] : memref<64xf32>
    %2 = memref.load %y[%i] : memref<64xf32>
    %3 = memref.load %z[%i] : memref<64xf32>
    %4 = arith.addf %0, %1 : f32
    %5 = arith.addf %2, %3 : f32
    %6 = arith.addf %4, %5 : f32
    memref.store %6, %a[%i] : memref<8xf32>
  }
  return
}
