// A reduction inside a parallel loop, with scratch memory and a Linalg op for each iteration.
// INPUT: 70x9xf32 uniform -1 1
// INPUT: 70xf32 uniform -1 1
func.func @main(%m: memref<70x9xf32>, %out: memref<70xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) in (70) {
    %row = memref.subview %m[%i, 0] [1, 9] [1, 1] : memref<70x9xf32> to memref<9xf32, strided<[1], offset: ?>>
    %scratch = memref.alloc() : memref<9xf32>
    linalg.exp ins(%row : memref<9xf32, strided<[1], offset: ?>>) outs(%scratch : memref<9xf32>)
    %sum = scf.parallel (%j) = (%c0) to (%c9) step (%c1) init (%zero) -> f32 {
      %v = memref.load %scratch[%j] : memref<9xf32>
      scf.reduce(%v : f32) {
      ^bb0(%a: f32, %b: f32):
        %s = arith.addf %a, %b : f32
        scf.reduce.return %s : f32
      }
    }
    memref.store %sum, %out[%i] : memref<70xf32>
    memref.dealloc %scratch : memref<9xf32>
  }
  return
}
