// Two memrefs change places in each iteration of a loop.
// CASE odd
// INPUT: 20xf32 uniform -1 1
// INPUT: 20xf32 uniform -1 1
// INPUT: index values 3
// CASE even
// INPUT: 20xf32 uniform -1 1
// INPUT: 20xf32 uniform -1 1
// INPUT: index values 4
func.func @main(%a: memref<20xf32>, %b: memref<20xf32>, %steps: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c20 = arith.constant 20 : index
  %r:2 = scf.for %t = %c0 to %steps step %c1 iter_args(%from = %a, %to = %b) -> (memref<20xf32>, memref<20xf32>) {
    scf.parallel (%i) = (%c1) to (%c20) step (%c1) {
      %h = arith.subi %i, %c1 : index
      %left = memref.load %from[%h] : memref<20xf32>
      %own = memref.load %from[%i] : memref<20xf32>
      %sum = arith.addf %left, %own : f32
      memref.store %sum, %to[%i] : memref<20xf32>
    }
    scf.yield %to, %from : memref<20xf32>, memref<20xf32>
  }
  linalg.exp ins(%r#0 : memref<20xf32>) outs(%r#1 : memref<20xf32>)
  return
}
