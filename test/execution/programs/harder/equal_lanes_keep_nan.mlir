// Two different vectors have equal lanes, whose difference is NaN where they are infinite.
// INPUT: 2xf32 values inf 3
// INPUT: 2xf32 values 1 2
// INPUT: 2x4xf32 values 0
// TOLERANCE: exact
func.func @main(%x: memref<2xf32>, %y: memref<2xf32>, %out: memref<2x4xf32>) {
  scf.forall (%i) in (2) {
    func.call @row(%x, %y, %out, %i) : (memref<2xf32>, memref<2xf32>, memref<2x4xf32>, index) -> ()
  }
  return
}
func.func private @row(%x: memref<2xf32>, %y: memref<2xf32>, %out: memref<2x4xf32>, %i: index) {
  %c0 = arith.constant 0 : index
  %a = memref.load %x[%i] : memref<2xf32>
  %b = memref.load %y[%i] : memref<2xf32>
  %all = vector.broadcast %a : f32 to vector<4xf32>
  %most = vector.insert %b, %all[1] : f32 into vector<4xf32>
  %difference = arith.subf %most, %all : vector<4xf32>
  vector.store %difference, %out[%i, %c0] : memref<2x4xf32>, vector<4xf32>
  return
}
