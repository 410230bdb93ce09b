// Transposing one dimension changes nothing, and no pattern converts it, so it has to be folded.
// INPUT: 4xi32 ints 1 99
func.func @main(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
    %same = vector.transpose %v, [0] : vector<4xi32> to vector<4xi32>
    %square = arith.muli %v, %same : vector<4xi32>
    vector.store %square, %m[%c0] : memref<4xi32>, vector<4xi32>
    gpu.terminator
  }
  return
}
