// Doubles each element in a kernel that says what it does, and prints the result on the host.
func.func @main(%values: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %old = memref.load %values[%tx] : memref<2xf32>
    gpu.printf "thread %d has %.2f\n", %tx, %old : index, f32
    %new = arith.addf %old, %old : f32
    memref.store %new, %values[%tx] : memref<2xf32>
    gpu.terminator
  }
  %both = vector.load %values[%c0] : memref<2xf32>, vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}
