// Vector transfers and reductions in a parallel loop, with a ragged last step.
// INPUT: 22xf32 uniform -1 1
// INPUT: 6xf32 uniform -1 1
func.func @main(%m: memref<?xf32>, %sums: memref<6xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %m, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c4) {
    %v = vector.transfer_read %m[%i], %zero : memref<?xf32>, vector<4xf32>
    %w = arith.mulf %v, %v : vector<4xf32>
    vector.transfer_write %w, %m[%i] : vector<4xf32>, memref<?xf32>
    %sum = vector.reduction <add>, %w : vector<4xf32> into f32
    %at = arith.divui %i, %c4 : index
    memref.store %sum, %sums[%at] : memref<6xf32>
  }
  return
}
