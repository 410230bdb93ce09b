// Upstream crashes when asked which dimension of size 1 a subview drops, if the subview keeps
// another and has strides of its own. One view is on the host, and one inside a kernel.
// INPUT: 2x4x3xf32 permutation
// INPUT: 1x2xf32 values 0
// INPUT: 1x2xf32 values 0
// TOLERANCE: exact
// REFERENCE: reference
!column = memref<1x2xf32, strided<[36, 6], offset: 17>>
!row = memref<1x2xf32, strided<[6, 2], offset: 9>>
func.func @main(%m: memref<2x4x3xf32>, %a: memref<1x2xf32>, %b: memref<1x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %column = memref.subview %m[1, 1, 2] [1, 2, 1] [3, 2, 1] : memref<2x4x3xf32> to !column
  linalg.copy ins(%column : !column) outs(%a : memref<1x2xf32>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %row = memref.subview %m[0, 3, 0] [1, 1, 2] [1, 2, 2] : memref<2x4x3xf32> to !row
    %v = memref.load %row[%c0, %t] : !row
    memref.store %v, %b[%c0, %t] : memref<1x2xf32>
    gpu.terminator
  }
  return
}
func.func private @reference(%m: memref<2x4x3xf32>, %a: memref<1x2xf32>, %b: memref<1x2xf32>) {
  affine.for %i = 0 to 2 {
    %x = affine.load %m[1, %i * 2 + 1, 2] : memref<2x4x3xf32>
    %y = affine.load %m[0, 3, %i * 2] : memref<2x4x3xf32>
    affine.store %x, %a[0, %i] : memref<1x2xf32>
    affine.store %y, %b[0, %i] : memref<1x2xf32>
  }
  return
}
