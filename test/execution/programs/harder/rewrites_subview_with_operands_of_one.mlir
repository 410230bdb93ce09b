// The strides are 1, but as operands, so the type of the subview does not show which dimension it drops.
// INPUT: 5x5xi32 permutation
// INPUT: 1xi32 values 0
// ALLOW-TRIVIAL
// REFERENCE: reference
!element = memref<1xi32, strided<[?], offset: ?>>
func.func @main(%x: memref<5x5xi32>, %y: memref<1xi32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %element = memref.subview %x[%c2, 3] [1, 1] [%c1, %c1] : memref<5x5xi32> to !element
  linalg.copy ins(%element : !element) outs(%y : memref<1xi32>)
  return
}
func.func private @reference(%x: memref<5x5xi32>, %y: memref<1xi32>) {
  %v = affine.load %x[2, 3] : memref<5x5xi32>
  affine.store %v, %y[0] : memref<1xi32>
  return
}
