// A parallel reduction whose iterations allocate dynamic sizes and choose between memrefs.
// INPUT: 4x6xf32 uniform -1 1
// INPUT: 4x6xf32 uniform -1 1
func.func @main(%a: memref<?x?xf32>, %b: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1.0 : f32
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %columns = memref.dim %a, %c1 : memref<?x?xf32>
  %r = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%one) -> f32 {
    %early = arith.cmpi ult, %i, %c2 : index
    %m = arith.select %early, %a, %b : memref<?x?xf32>
    %row = memref.subview %m[%i, 0] [1, %columns] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
    %scratch = memref.alloc(%columns) : memref<?xf32>
    linalg.exp ins(%row : memref<?xf32, strided<[1], offset: ?>>) outs(%scratch : memref<?xf32>)
    %v = memref.load %scratch[%i] : memref<?xf32>
    scf.reduce(%v : f32) {
    ^bb0(%p: f32, %q: f32):
      %s = arith.addf %p, %q : f32
      scf.reduce.return %s : f32
    }
  }
  return %r : f32
}
