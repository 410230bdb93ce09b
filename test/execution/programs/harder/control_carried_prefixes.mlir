// Control flow carries parts of arrays whose types have no layout.
//
// CASE shrinks
// INPUT: 8xi32 ints 1 9
// INPUT: index values 3
// CASE grows
// INPUT: 8xi32 ints 1 9
// INPUT: index values 10
func.func @main(%a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %part = memref.subview %a[0] [4] [1] : memref<?xi32> to memref<4xi32, strided<[1]>>
  %prefix = memref.cast %part : memref<4xi32, strided<[1]>> to memref<4xi32>
  %spare = memref.alloc() : memref<4xi32>
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %prefix, %q = %spare)
      -> (memref<4xi32>, memref<4xi32>) {
    linalg.add ins(%p, %p : memref<4xi32>, memref<4xi32>) outs(%q : memref<4xi32>)
    scf.yield %q, %p : memref<4xi32>, memref<4xi32>
  }

  %size = memref.dim %a, %c0 : memref<?xi32>
  %copy = memref.alloc(%size) : memref<?xi32>
  memref.copy %a, %copy : memref<?xi32> to memref<?xi32>
  %resized = memref.realloc %copy(%n) : memref<?xi32> to memref<?xi32>
  %second = memref.load %resized[%c1] : memref<?xi32>
  return %second : i32
}
