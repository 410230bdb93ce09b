// A product of dynamic matrices in affine loops with a carried sum, and an affine.parallel
// reduction.
// INPUT: 9x5xf32 uniform -1 1
// INPUT: 5x11xf32 uniform -1 1
// INPUT: 9x11xf32 uniform -1 1
func.func @main(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %c, %c0 : memref<?x?xf32>
  %n = memref.dim %c, %c1 : memref<?x?xf32>
  %k = memref.dim %a, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %sum = affine.for %l = 0 to %k iter_args(%s = %zero) -> f32 {
        %x = affine.load %a[%i, %l] : memref<?x?xf32>
        %y = affine.load %b[%l, %j] : memref<?x?xf32>
        %t = math.fma %x, %y, %s : f32
        affine.yield %t : f32
      }
      affine.store %sum, %c[%i, %j] : memref<?x?xf32>
    }
  }
  %total = affine.parallel (%p) = (0) to (symbol(%m) * 11) reduce ("addf") -> f32 {
    %at:2 = affine.delinearize_index %p into (%m, 11) : index, index
    %x = memref.load %c[%at#0, %at#1] : memref<?x?xf32>
    %y = math.absf %x : f32
    affine.yield %y : f32
  }
  return %total : f32
}
