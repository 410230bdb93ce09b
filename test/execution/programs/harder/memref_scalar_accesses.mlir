// Loads and stores outside any loop, between kernels, of which one steers the host.
// CASE taken
// INPUT: 5xf32 uniform -1 1
// INPUT: 2xi32 values 3 1
// CASE skipped
// INPUT: 5xf32 uniform -1 1
// INPUT: 2xi32 values 0 1
func.func @main(%m: memref<5xf32>, %counts: memref<2xi32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero_i32 = arith.constant 0 : i32
  %one_i32 = arith.constant 1 : i32
  %first = memref.load %m[%c0] : memref<5xf32>
  %count = memref.load %counts[%c0] : memref<2xi32>
  memref.store %one_i32, %counts[%c0] : memref<2xi32>
  memref.store %count, %counts[%c1] : memref<2xi32>
  scf.for %i = %zero_i32 to %count step %one_i32 : i32 {
    linalg.add ins(%m, %m : memref<5xf32>, memref<5xf32>) outs(%m : memref<5xf32>)
  }
  %changed = memref.load %m[%c0] : memref<5xf32>
  %both = arith.addf %first, %changed : f32
  memref.store %both, %m[%c4] : memref<5xf32>
  return %first : f32
}
