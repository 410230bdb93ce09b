// Views pass through a loop, a branch and a selection.
// CASE rows
// INPUT: 6x6xf32 uniform -1 1
// INPUT: i1 values 1
// INPUT: index values 3
// CASE columns
// INPUT: 6x6xf32 uniform -1 1
// INPUT: i1 values 0
// INPUT: index values 2
!view = memref<?xf32, strided<[?], offset: ?>>
func.func @main(%m: memref<6x6xf32>, %rows: i1, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %row = memref.subview %m[2, 0] [1, 6] [1, 1] : memref<6x6xf32> to memref<6xf32, strided<[1], offset: 12>>
  %column = memref.subview %m[0, 4] [6, 1] [1, 1] : memref<6x6xf32> to memref<6xf32, strided<[6], offset: 4>>
  %r = memref.cast %row : memref<6xf32, strided<[1], offset: 12>> to !view
  %c = memref.cast %column : memref<6xf32, strided<[6], offset: 4>> to !view
  %line = arith.select %rows, %r, %c : !view
  %rest = scf.for %i = %c0 to %steps step %c1 iter_args(%v = %line) -> !view {
    linalg.add ins(%v, %v : !view, !view) outs(%v : !view)
    %n = memref.dim %v, %c0 : !view
    %fewer = arith.subi %n, %c1 : index
    %tail = memref.subview %v[%c1] [%fewer] [%c1] : !view to !view
    scf.yield %tail : !view
  }
  %other = scf.if %rows -> !view {
    linalg.negf ins(%rest : !view) outs(%rest : !view)
    scf.yield %c : !view
  } else {
    scf.yield %rest : !view
  }
  memref.store %one, %other[%c1] : !view
  return
}
