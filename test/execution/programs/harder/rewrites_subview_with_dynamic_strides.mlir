// Where strides are dynamic, upstream takes a subview to drop its first dimension of size 1, whatever
// its type says. Here it is the last, on the host and inside a kernel.
// INPUT: 2x5x3xf32 permutation
// INPUT: 1x5xf32 values 0
// INPUT: 1x5xf32 values 0
// TOLERANCE: exact
// REFERENCE: reference
!any = memref<?x?x?xf32, strided<[?, ?, ?], offset: ?>>
!row = memref<1x5xf32, strided<[?, ?], offset: ?>>
func.func @main(%m: !any, %a: memref<1x5xf32>, %b: memref<1x5xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %row = memref.subview %m[1, 0, 2] [1, 5, 1] [1, 1, 1] : !any to !row
  linalg.copy ins(%row : !row) outs(%a : memref<1x5xf32>)
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %own = memref.subview %m[0, 0, 1] [1, 5, 1] [1, 1, 1] : !any to !row
    %v = memref.load %own[%c0, %t] : !row
    memref.store %v, %b[%c0, %t] : memref<1x5xf32>
    gpu.terminator
  }
  return
}
func.func private @reference(%m: !any, %a: memref<1x5xf32>, %b: memref<1x5xf32>) {
  affine.for %i = 0 to 5 {
    %x = affine.load %m[1, %i, 2] : !any
    %y = affine.load %m[0, %i, 1] : !any
    affine.store %x, %a[0, %i] : memref<1x5xf32>
    affine.store %y, %b[0, %i] : memref<1x5xf32>
  }
  return
}
